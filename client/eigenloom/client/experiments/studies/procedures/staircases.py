"""Interleaved staircases along a morph or an axis."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import (
    SWITCH,
    list_of,
    number,
    setting,
    text,
    whole,
)
from eigenloom.client.experiments.stimuli.axis_file import resolve_axis
from eigenloom.client.experiments.studies.materials import (
    FACE,
    FaceSetting,
    Materials,
    Source,
    blaming,
)
from eigenloom.client.experiments.studies.trials import Answer, Condition, Course, Procedure, Trial
from eigenloom.errors import InvalidInputError

# The first step is this many of the last. It halves at each reversal until it gets there.
_FIRST_STEP = 4
_SETTLING_REVERSALS = 2


@dataclass(frozen=True, kw_only=True)
class Staircases(Procedure):
    """One face a trial, and two labels: the first for low levels, and the second for high ones.

    A level is a share of the way along `morph`, or a number of SD along `axis` from `base`.
    Four staircases take turns: for each side of the PSE, one from each end of `levels`.
    """

    kind: ClassVar[str] = "staircases"
    task: ClassVar[str] = "Which describes this face better?"
    adaptive: ClassVar[bool] = True

    morph: Sequence[FaceSetting] | None = setting(None, list_of(FACE, 2, 2))
    axis: str | None = setting(None, text(1000))  # a label, or a saved axis
    base: FaceSetting | None = setting(None, FACE)  # noqa: RUF009
    labels: Sequence[str] = setting((), list_of(text(30), 2, 2))
    levels: Sequence[float] | None = setting(None, list_of(number(-20, 20), 2, 2))
    step: float | None = setting(None, number(0.0001, 10))
    rule: int = setting(3, whole(1, 4))  # answers alike in a row before a step toward the PSE
    trials: int = setting(200, whole(4, 5000))
    show_ends: bool = setting(False, SWITCH)  # each with its label, before the first trial

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.morph is None) == (self.axis is None):
            raise InvalidInputError(
                "morph or axis is needed, and not both. Give morph = [FACE, FACE], or axis = LABEL."
            )
        if self.morph is not None and self.base is not None:
            raise InvalidInputError("base goes with an axis. Leave it out for a morph.")
        low, high = self.span
        if low >= high:
            raise InvalidInputError(f"levels is [{low:g}, {high:g}]. Give the lower one first.")
        finest, coarsest = (high - low) / 1000, (high - low) / 4
        if not finest <= self.last_step <= coarsest:
            raise InvalidInputError(
                f"step is {self.step}. For these levels, give {finest:g} to {coarsest:g}."
            )

    @property
    def span(self) -> tuple[float, float]:
        low, high = self.levels or ((0, 1) if self.morph else (-3, 3))
        return low, high

    @property
    def last_step(self) -> float:
        return self.step or (self.span[1] - self.span[0]) / 20

    def materials(self, source: Source) -> Materials:
        if self.morph is None:
            origin = source.face("base", "average" if self.base is None else self.base)
            with blaming("axis"):
                direction = resolve_axis(source.model, str(self.axis), source.folder).direction
            return {"origin": origin, "direction": np.array(direction, float)}
        start, end = (source.face("morph", face) for face in self.morph)
        if np.allclose(start, end):
            raise InvalidInputError("morph has the same face at both ends. Give two faces.")
        return {"origin": start, "direction": end - start}

    def length(self, materials: Materials) -> int:
        return self.trials

    def course(self, materials: Materials) -> "Interleaved":
        return Interleaved(self, materials)

    @property
    def buttons(self) -> Sequence[tuple[str, str]]:
        return [(label, "") for label in self.labels]

    def samples(self, materials: Materials, run_seed: int, most: int) -> Floats:
        return along(materials, np.linspace(*self.span, 21))

    def introductions(self, materials: Materials, done: int) -> list[tuple[str, Floats]]:
        ends = zip(self.labels, along(materials, self.span), strict=True)
        return list(ends) if self.show_ends else []

    def choose(self, judgements: Sequence[float]) -> int:
        """A number above 0, or True, means the second label."""
        return 2 if judgements[0] > 0 else 1


def along(materials: Materials, levels: ArrayLike) -> Floats:
    """Return the (rank,) weights at a level, or (n, rank) at several."""
    return np.asarray(materials["origin"] + np.multiply.outer(levels, materials["direction"]))


@dataclass
class Staircase:
    """A transformed up-down rule (Levitt, 1971)."""

    level: float
    down: int  # this many "second label" answers in a row lower the level
    up: int  # and this many "first label" answers raise it
    step: float
    span: tuple[float, float]
    trials: int = 0
    reversals: list[float] = field(default_factory=list)
    _streak: int = 0  # positive for the second label
    _heading: int = 0

    @property
    def aim(self) -> float:
        """The share of "second label" answers at the level on which it converges."""
        return float(0.5 ** (1 / self.down) if self.up == 1 else 1 - 0.5 ** (1 / self.up))

    @property
    def estimate(self) -> float | None:
        """The mean of an even number of reversals made at the last step size."""
        settled = self.reversals[_SETTLING_REVERSALS:]
        settled = settled[len(settled) % 2 :]
        return float(np.mean(settled)) if settled else None

    def answer(self, second: bool) -> None:
        self.trials += 1
        self._streak = max(self._streak, 0) + 1 if second else min(self._streak, 0) - 1
        if self._streak not in (self.down, -self.up):
            return
        heading = -1 if second else 1
        if heading == -self._heading:
            self.reversals.append(self.level)
        self._streak, self._heading = 0, heading
        size = self.step * max(_FIRST_STEP >> len(self.reversals), 1)
        self.level = round(min(max(self.level + heading * size, self.span[0]), self.span[1]), 9)


class Interleaved(Course):
    """The staircases take turns, in an order that is drawn afresh for each round."""

    def __init__(self, design: Staircases, materials: Materials) -> None:
        self._materials = materials
        self.staircases = [
            Staircase(float(start), down, up, design.last_step, design.span)
            for down, up in ((1, design.rule), (design.rule, 1))
            for start in design.span
        ]

    def plan(self, random: np.random.Generator) -> tuple[Floats, Condition]:
        counts = np.array([staircase.trials for staircase in self.staircases])
        at = int(random.choice(np.flatnonzero(counts == counts.min())))
        level = float(self.staircases[at].level)
        return along(self._materials, [level]), {"staircase": at + 1, "level": level}

    def learn(self, trial: Trial, answer: Answer) -> None:
        self.staircases[trial.condition["staircase"] - 1].answer(answer.choice == 2)
