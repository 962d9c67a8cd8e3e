"""Trait axes: the direction in which faces change with a label."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenloom.arrays import LARGEST_LABEL, Floats
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.server.space.science.codes import (
    Codes,
    Indices,
    copy_codes,
    person_codes,
    renumbered,
)
from eigenloom.server.space.science.prediction import Score, score_prediction

Values: TypeAlias = Sequence[float | str | None]
"""One number or one category for each face; None where it is not known."""

PERMUTATIONS = 199

_FEWEST_PERMUTATIONS, _MOST_PERMUTATIONS = 19, 2000  # with 19, p can just reach 0.05
_MOST_HELD_COLUMNS = 200
_LEAST_PERSONS = 4
_LEAST_PERSONS_A_GROUP = 2


@dataclass(frozen=True, eq=False)
class Axis:
    name: str
    direction: Floats  # (rank,): the change in weights for +1 SD of the label
    centre: Floats  # (rank,): the mean weights of the faces that made it
    low: str  # the end that `direction` points away from
    high: str
    mean: float  # of the label, where two groups count as 0 and 1
    deviation: float
    faces: int
    persons: int
    prediction: Score


@dataclass(frozen=True, eq=False)
class Coding:
    """A label as numbers, on the faces that can take part in its axis."""

    rows: Indices  # (m,)
    values: Floats  # (m,)
    persons: Codes  # (m,) from 0
    held: Floats  # (m, c)
    low: str
    high: str
    two_groups: bool


def fit_axis(
    weights: Floats,
    values: Values,
    *,
    name: str = "rating",
    persons: Sequence[Hashable] | None = None,
    holding: Mapping[str, Values] | None = None,
    low: str = "",
    high: str = "",
    permutations: int = PERMUTATIONS,
    seed: int = 0,
) -> Axis:
    """Make the axis of a label that has a value for each row of (n, rank) weights.

    Of categories it contrasts `low` with `high`; one of them with all the others; or by default
    the two commonest. Equal rows count as one person, whatever `persons` says.
    """
    if not _FEWEST_PERMUTATIONS <= permutations <= _MOST_PERMUTATIONS:
        raise InvalidInputError(
            f"{permutations} permutations were asked for. "
            f"Give {_FEWEST_PERMUTATIONS} to {_MOST_PERMUTATIONS}."
        )
    if len(values) != len(weights) or (persons is not None and len(persons) != len(weights)):
        raise InvalidInputError(f"Give one value of {name}, and one group, for each face.")
    codes = person_codes(copy_codes(weights), persons)
    coding = code_label(name, values, codes, holding, low, high)
    chosen = weights[coding.rows]
    prediction = score_prediction(
        chosen,
        coding.values,
        coding.persons,
        coding.held,
        two_groups=coding.two_groups,
        permutations=permutations,
        seed=seed,
    )
    return Axis(
        name=name,
        direction=direction(chosen, coding.values, coding.held),
        centre=chosen.mean(axis=0, dtype=np.float64),
        low=coding.low,
        high=coding.high,
        mean=float(coding.values.mean()),
        deviation=float(coding.values.std(ddof=1)),
        faces=len(chosen),
        persons=int(coding.persons.max()) + 1,
        prediction=prediction,
    )


def direction(weights: Floats, values: Floats, held: Floats) -> Floats:
    """Return the (rank,) slope of (n, rank) weights on (n,) values in SD, with (n, c) held."""
    left = _unexplained(values, held)
    return np.asarray(left @ weights / (left @ left))


def code_label(
    name: str,
    values: Values,
    persons: Codes,
    holding: Mapping[str, Values] | None = None,
    low: str = "",
    high: str = "",
) -> Coding:
    """Turn a label into numbers, or say why it can make no axis."""
    holding = holding or {}
    two_groups = _is_category(values)
    if two_groups:
        numbers, low, high = _contrast(name, values, low, high)
    elif low or high:
        raise InvalidInputError(f"{name} is a number, so its ends cannot be chosen.")
    else:
        numbers, low, high = np.array(values, float), f"low {name}", f"high {name}"
    for number in numbers[abs(numbers) > LARGEST_LABEL]:
        raise InvalidInputError(
            f"{name} holds {number:g}, which is too large to be a measure. Give None for no value."
        )
    known = ~np.isnan(numbers)
    for other in holding.values():
        known &= [value is not None for value in other]
    rows = np.flatnonzero(known)
    numbers, persons = numbers[rows], renumbered(persons[rows])
    if (count := len(set(persons))) < _LEAST_PERSONS:
        raise InvalidInputError(
            f"An axis needs {name} for at least {_LEAST_PERSONS} persons, and has it for {count}. "
            "Equal faces count as one person."
        )
    for side, end in enumerate((low, high) if two_groups else ()):
        if (size := len(set(persons[numbers == side]))) < _LEAST_PERSONS_A_GROUP:
            raise InvalidInputError(
                f"An axis needs {_LEAST_PERSONS_A_GROUP} persons at each end, but {name} is "
                f"{end!r} for {size}."
            )
    if numbers.min() == numbers.max():
        raise InvalidInputError(f"{name} is {numbers[0]:g} for every face, so it has no axis.")
    held = _held_columns(holding, rows)
    if np.std(_unexplained(numbers, held)) < 1e-6:
        raise InvalidInputError(
            f"Nothing of {name} is left with {', '.join(holding)} held constant. Hold less."
        )
    return Coding(rows, numbers, persons, held, low, high, two_groups)


def _is_category(values: Values) -> bool:
    return any(isinstance(value, str) for value in values)


def _contrast(name: str, values: Values, low: str, high: str) -> tuple[Floats, str, str]:
    """Return 0 for each face at the low end, 1 at the high end and else NaN, and the two ends."""
    counts = Counter(str(value) for value in values if value is not None)
    ranked = sorted(counts, key=lambda category: (-counts[category], category))
    for end in filter(None, (low, high)):
        if end not in counts:
            raise NotFoundError(f"{name} is never {end[:100]!r}. It is {', '.join(ranked[:20])}.")
    if len(ranked) < 2:
        raise InvalidInputError(f"{name} is {ranked[0]!r} for every face, so it has no axis.")
    if not low and not high:
        low, high = sorted(ranked[:2])
    if low == high:
        raise InvalidInputError(f"Both ends of {name} are {low!r}. Choose two categories.")
    others = [category for category in ranked if category not in (low, high)]
    rest = others[0] if len(others) == 1 else f"not {low or high}"
    sides: dict[object, int] = dict.fromkeys([low] if low else others, 0)
    sides.update(dict.fromkeys([high] if high else others, 1))
    return (
        np.array([sides.get(value, np.nan) for value in values], float),
        low or rest,
        high or rest,
    )


def _held_columns(holding: Mapping[str, Values], rows: Indices) -> Floats:
    """Return an (m, c) table with a column for each number, and each category but a first."""
    columns: list[Floats] = []
    for name, values in holding.items():
        cells = np.array([values[row] for row in rows])
        if not _is_category(values):
            columns.append((cells - cells.mean()) / (cells.std() or 1))
            continue
        categories = np.unique(cells)
        if len(columns) + len(categories) > _MOST_HELD_COLUMNS:
            raise InvalidInputError(
                f"{name} has {len(categories)} categories, and at most {_MOST_HELD_COLUMNS} in all "
                "can be held."
            )
        columns.extend((cells == category).astype(float) for category in categories[1:])
    return np.reshape(columns, (len(columns), len(rows))).T


def _unexplained(values: Floats, held: Floats) -> Floats:
    """Return (n,) values in SD, less what the (n, c) held columns explain."""
    scores = (values - values.mean()) / values.std(ddof=1)
    design = np.column_stack([np.ones(len(values)), held])
    return np.asarray(scores - design @ np.linalg.lstsq(design, scores, rcond=None)[0])
