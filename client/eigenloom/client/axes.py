"""A trait axis, and the ratings from which a script makes one."""

import math
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, field
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import decimal_marks, is_missing, is_number, readings
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.labels import pack_label
from eigenloom.wire.weights import checked, pack_rows, unpack_rows

PERMUTATIONS = 199

_SIGNIFICANCE = 0.05


@dataclass(frozen=True, eq=False)
class Axis:
    """The direction in which faces change with a label, and the evidence that they do."""

    name: str
    low: str  # `direction` points from this end
    high: str  # to this one
    measure: str  # "accuracy", the mean of the two groups' own, or "correlation"
    score: float  # of a ridge regression, on persons whom it had not seen
    baseline: float  # the mean score of shuffled labels
    ceiling: float  # 95% of shuffled labels score no more than this
    p_value: float
    faces: int
    persons: int
    mean: float  # of the label, where two groups count as 0 and 1
    deviation: float
    direction: Floats = field(repr=False)  # (rank,): the change in weights for +1 SD of the label
    centre: Floats = field(repr=False)  # (rank,): the mean weights of the faces that made it

    @property
    def above_chance(self) -> bool:
        return self.p_value <= _SIGNIFICANCE

    def at(self, deviations: ArrayLike, start: ArrayLike | None = None) -> Floats:
        """Return the weights some SD along the axis from `start`, by default from its centre.

        Several distances give a row for each.
        """
        base = self.centre if start is None else checked(start, len(self.centre))
        return checked(base + np.multiply.outer(deviations, self.direction), len(self.centre))

    def position(self, weights: ArrayLike) -> Floats:
        """Return how many SD along the axis (rank,) or (n, rank) weights lie: `at`'s inverse."""
        direction = self.direction.astype(float)
        offsets = checked(weights, len(direction)) - self.centre
        return offsets @ direction / (direction @ direction or 1)  # type: ignore[no-any-return]

    def __str__(self) -> str:
        finding = "above chance" if self.above_chance else "no better than chance"
        low, high = (end.removesuffix(f" {self.name}") for end in (self.low, self.high))
        return (
            f"{self.name}, from {low} to {high}: {self.measure} {self.score:.2f}, "
            f"{finding} (shuffled labels: {self.baseline:.2f}, p = {self.p_value:.3g})."
        )


def unpack_axis(reply: pb.AxisReply, rank: int) -> Axis:
    return Axis(
        name=reply.name,
        low=reply.low,
        high=reply.high,
        measure=reply.measure,
        score=reply.score,
        baseline=reply.baseline,
        ceiling=reply.ceiling,
        p_value=reply.p_value,
        faces=reply.faces,
        persons=reply.persons,
        mean=reply.mean,
        deviation=reply.deviation,
        direction=unpack_rows(reply.direction, rank)[0],
        centre=unpack_rows(reply.centre, rank)[0],
    )


def pack_ratings(
    name: str, weights: Floats, ratings: Iterable[object], groups: Iterable[object] | None
) -> pb.Ratings:
    """Pack a rating, and perhaps a group, for each row of (n, rank) weights."""
    for what, each in (("ratings", ratings), ("groups", groups)):
        if isinstance(each, Mapping | Set | str | bytes):
            raise InvalidInputError(
                f"The {what} are a {type(each).__name__}. Give a list, in the order of the weights."
            )
    values = _with_numbers_read(name, [_rating(rating) for rating in ratings])
    if len({type(value) for value in values if value is not None}) > 1:
        raise InvalidInputError(f"{name} mixes numbers and text. Give None for a missing rating.")
    names = None if groups is None else [str(group) for group in groups]
    for what, given in (("ratings", values), ("groups", names)):
        if given is not None and len(given) != len(weights):
            raise InvalidInputError(f"There are {len(weights)} faces but {len(given)} {what}.")
    return pb.Ratings(weights=pack_rows(weights), label=pack_label(name, values), groups=names)


def _with_numbers_read(name: str, values: list[float | str | None]) -> list[float | str | None]:
    """Read numbers that came as text, as from the `csv` module. Categories stay as they are."""
    cells = {value: value.strip() for value in values if isinstance(value, str)}
    given = [cells[value] for value in values if isinstance(value, str)]
    given = [cell for cell in given if not is_missing(cell)]
    if 2 * sum(map(is_number, given)) < len(given):
        return values
    marks = decimal_marks(given)
    numbers: dict[str, float | str | None] = {}
    for value, cell in cells.items():
        meanings = {number for mark, number in readings(cell).items() if marks <= {mark}}
        if len(meanings) != 1 and not is_missing(cell):
            raise InvalidInputError(
                f"{name} holds numbers, but {cell[:40]!r} is not plainly one. Give floats, and "
                "None for a missing rating."
            )
        numbers[value] = _rating(next(iter(meanings), None))
    return [numbers[value] if isinstance(value, str) else value for value in values]


def _rating(rating: object) -> float | str | None:
    if isinstance(rating, str):
        return str(rating) or None
    if isinstance(rating, Real | np.bool_) and not math.isinf(rating):
        return None if math.isnan(rating) else float(rating)
    if rating is not None:
        raise InvalidInputError(f"A rating is a finite number, a category or None, not {rating!r}.")
    return None
