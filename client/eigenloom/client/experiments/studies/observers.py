"""Who answers the trials: the interface, and the observer that a script brings."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.studies.materials import Materials
from eigenloom.client.experiments.studies.trials import Answer, Procedure, Trial
from eigenloom.errors import InvalidInputError

Judge: TypeAlias = Callable[[Pixels], float]
"""An observer as a function of one picture. `Procedure.choose` says what its number means."""

_QUICK_VALUES = 50_000_000  # a few seconds of matching
_FEWEST_SAMPLES = 40


class Shown(NamedTuple):
    pictures: list[Pixels]
    achieved: dict[str, Any]  # empty unless the finish sets a luminance or a contrast


@dataclass(frozen=True)
class Stimuli:
    """Makes the exact, finished pictures of a study.

    Only `check` refuses a face. Once a study is under way, each is matched as nearly as it can be.
    """

    model: Model
    finish: Finish

    def __call__(self, weights: Floats) -> Shown:
        """Return the pictures of a trial's (n, rank) weights, and what to record of them."""
        if not self._matches:
            return Shown(list(self.each(weights)), {})
        shown = Shown([], {"matched": True})
        for number, face in enumerate(self.model.stream(weights), 1):
            try:
                finished = self.finish.apply(face.image)
            except InvalidInputError:
                finished = self.finish.apply(face.image, strict=False)
                shown.achieved["matched"] = False
            shown.pictures.append(finished.image)
            for name in ("luminance", "contrast", "clipped"):
                shown.achieved[f"{name}_{number}"] = round(getattr(finished.achieved, name), 5)
        return shown

    def each(self, weights: Floats) -> Iterator[Pixels]:
        plain = self.finish == Finish()
        for face in self.model.stream(weights):
            # A script may draw on its picture, so it gets one that can be written to.
            yield face.image.copy() if plain else self.finish.apply(face.image, strict=False).image

    def check(self, procedure: Procedure, materials: Materials, run_seed: int) -> None:
        """Raise, while the study can still be changed, if a run's faces cannot be matched."""
        if not self._matches:
            return
        values = self.finish.pixels(self.model.shape) * math.prod(self.model.shape[2:])
        most = max(_QUICK_VALUES // values, _FEWEST_SAMPLES)
        for face in self.model.stream(procedure.samples(materials, run_seed, most)):
            self.finish.apply(face.image)

    @property
    def _matches(self) -> bool:
        return self.finish.luminance is not None or self.finish.contrast is not None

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
        pictures, achieved = self.stimuli(trial.weights)
        judgements = [_number(self._judge(picture), trial) for picture in pictures]
        return Answer(self.procedure.choose(judgements), achieved=achieved)


def _number(judgement: Any, trial: Trial) -> float:
    if isinstance(judgement, int | float | np.number | np.bool_) and math.isfinite(judgement):
        return float(judgement)
    raise InvalidInputError(
        f"On trial {trial.number} the observer returned {judgement!r:.40}. It must return one "
        "finite number for each picture."
    )
