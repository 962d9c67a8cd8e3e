"""Who answers the trials: the interface, and the observer that a script brings."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.studies.trials import Answer, Procedure, Trial
from eigenloom.errors import InvalidInputError

Judge: TypeAlias = Callable[[Pixels], float]
"""An observer as a function of one picture. `Procedure.choose` says what its number means."""


@dataclass(frozen=True)
class Stimuli:
    """Makes the exact, finished pictures of a study."""

    model: Model
    finish: Finish

    def __call__(self, weights: Floats) -> list[Pixels]:
        """Return the pictures of (n, rank) weights."""
        return list(self.each(weights))

    def each(self, weights: Floats) -> Iterator[Pixels]:
        plain = self.finish == Finish()
        for face in self.model.stream(weights):
            # A script may draw on its picture, so it gets one that can be written to.
            yield face.image.copy() if plain else self.finish.apply(face.image).image

    def check(self, weights: Floats) -> None:
        """Raise now, and not in front of a participant, if these faces cannot be matched."""
        if self.finish.luminance is not None or self.finish.contrast is not None:
            for _ in self.each(weights):
                pass

    def sized(self, size: tuple[int, int]) -> "Stimuli":
        return replace(self, finish=replace(self.finish, size=size))


class Observer:
    """One sitting's worth of answers."""

    def __init__(self, stimuli: Stimuli, procedure: Procedure, kind: str) -> None:
        self.stimuli = stimuli
        self.procedure = procedure
        self.description: dict[str, Any] = {"kind": kind}  # goes into the record's header

    def begin(self) -> dict[str, Any] | None:
        """Get ready, and return the facts of any display."""
        return None

    def answer(self, trial: Trial) -> Answer | None:
        """Return None to stop for now."""
        raise NotImplementedError

    def end(self) -> None:
        """The last trial is on the disk."""

    def close(self) -> None:
        """The sitting is over, for whatever reason."""


class ScriptObserver(Observer):
    def __init__(self, stimuli: Stimuli, procedure: Procedure, judge: Judge) -> None:
        super().__init__(stimuli, procedure, "script")
        self._judge = judge

    def answer(self, trial: Trial) -> Answer:
        judgements = np.array([_number(self._judge(p), trial) for p in self.stimuli(trial.weights)])
        return Answer(self.procedure.choose(judgements.tolist()))


def _number(judgement: Any, trial: Trial) -> float:
    if isinstance(judgement, int | float | np.number | np.bool_) and math.isfinite(judgement):
        return float(judgement)
    raise InvalidInputError(
        f"On trial {trial.number} the observer returned {judgement!r:.40}. It must return one "
        "finite number for each picture."
    )
