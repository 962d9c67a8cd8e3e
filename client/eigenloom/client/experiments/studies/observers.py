"""Who answers the trials: the interface, and the observer that a script brings."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from eigenloom.arrays import Pixels
from eigenloom.client.experiments.studies.pictures import Studio
from eigenloom.client.experiments.studies.trials import Answer, Procedure, Trial
from eigenloom.errors import InvalidInputError

Judge: TypeAlias = Callable[[Pixels], float]
"""An observer as a function of one picture. `Procedure.choose` says what its number means."""


class Observer(ABC):
    """One sitting's worth of answers."""

    def __init__(self, studio: Studio, procedure: Procedure, kind: str) -> None:
        self.studio = studio
        self.procedure = procedure
        self.description: dict[str, Any] = {"kind": kind}  # goes into the record's header

    def begin(self) -> dict[str, Any] | None:
        """Get ready, and return the facts of any display."""
        return None

    @abstractmethod
    def answers(self, trials: Sequence[Trial]) -> Iterator[Answer]:
        """Answer each trial in turn, or end early to stop for now."""

    def end(self) -> None:  # noqa: B027
        """The last trial is in the record."""

    def close(self) -> None:  # noqa: B027
        """The sitting is over, for whatever reason."""


class Program(Observer):
    """An observer that needs no screen, and so can have its pictures made in batches."""

    def answers(self, trials: Sequence[Trial]) -> Iterator[Answer]:
        shown = self.studio.all_shown([trial.weights for trial in trials])
        for trial, (pictures, achieved) in zip(trials, shown, strict=True):
            yield Answer(self.choose(trial, pictures), achieved=achieved)

    @abstractmethod
    def choose(self, trial: Trial, pictures: list[Pixels]) -> int: ...


class ScriptObserver(Program):
    def __init__(self, studio: Studio, procedure: Procedure, judge: Judge) -> None:
        super().__init__(studio, procedure, "script")
        self._judge = judge

    def choose(self, trial: Trial, pictures: list[Pixels]) -> int:
        return self.procedure.choose([_number(self._judge(each), trial) for each in pictures])


def _number(judgement: Any, trial: Trial) -> float:
    # A network's score is a tensor of one element, which has `item` as an array does.
    is_one = hasattr(judgement, "item") and math.prod(judgement.shape) == 1
    number = judgement.item() if is_one else judgement
    if isinstance(number, int | float) and math.isfinite(number):
        return float(number)
    raise InvalidInputError(
        f"On trial {trial.number} the observer returned {judgement!r:.40}. It must return one "
        "finite number for each picture."
    )
