"""What every procedure has in common: trials go out, and answers come back."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import Settings
from eigenloom.client.experiments.studies.materials import Materials, Source

MOST_TRIALS = 100_000

Condition: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    number: int  # from 1
    seed: int
    weights: Floats  # (faces, rank), in reading order on the screen
    condition: Condition = field(default_factory=dict)


@dataclass(frozen=True)
class Answer:
    choice: int  # from 1: a face, a label or a point of the scale
    final: bool = False  # "this is the very face", which ends a composite search
    timing: dict[str, Any] = field(default_factory=dict)  # only a screen gives it
    achieved: dict[str, Any] = field(default_factory=dict)  # by matching the pictures, if asked


class Course(ABC):
    """One participant's way through a procedure.

    Its state comes from `meet` and `learn` alone, so that a record is enough to resume it.
    """

    @abstractmethod
    def plan(self, random: np.random.Generator) -> tuple[Floats, Condition]:
        """Return the next trial's (faces, rank) weights, and what else to record of it."""

    def meet(self, trial: Trial) -> None:  # noqa: B027
        """This trial is the next."""

    def learn(self, trial: Trial, answer: Answer) -> None:  # noqa: B027
        """Only the course of an `adaptive` procedure may take notice."""

    @property
    def outcome(self) -> Floats | None:
        """The (rank,) face that the answers so far lead to, if it is dear to work out again."""
        return None


@dataclass(frozen=True, kw_only=True)
class Procedure(Settings, ABC):
    """The design of a study. It knows nothing of screens, observers or records."""

    kind: ClassVar[str]
    task: ClassVar[str]  # the question put, unless the study has its own
    adaptive: ClassVar[bool] = False  # whether a trial depends on earlier answers
    can_end_early: ClassVar[bool] = False

    @abstractmethod
    def materials(self, source: Source) -> Materials:
        """Look up in the model all that the trials are made from."""

    @abstractmethod
    def length(self, materials: Materials) -> int:
        """Return the number of trials."""

    @abstractmethod
    def course(self, materials: Materials) -> Course: ...

    @property
    def faces_shown(self) -> int:
        return 1

    @property
    def buttons(self) -> Sequence[tuple[str, str]]:
        """The name and the caption of each answer; none where the faces are the answers."""
        return ()

    @property
    def choices(self) -> int:
        return len(self.buttons) or self.faces_shown

    def samples(self, materials: Materials, run_seed: int, most: int) -> Floats:
        """Return (n, rank) faces to try a finish on. About `most` can be tried quickly.

        Where no trial depends on an answer, these are the run's own.
        """
        count = min(self.length(materials), most // self.faces_shown)
        course, numbers = self.course(materials), range(1, count + 1)
        return np.concatenate([next_trial(course, run_seed, number).weights for number in numbers])

    def introductions(self, materials: Materials, done: int) -> list[tuple[str, Floats]]:
        """Return the faces to show as a sitting begins: a caption and (rank,) weights for each."""
        return []

    def choose(self, judgements: Sequence[float]) -> int:
        """Turn an observer's number for each picture into a choice."""
        return int(np.argmax(judgements)) + 1


def seed_from(*parts: object) -> int:
    """Return a seed that is the same on every machine, and short enough for a spreadsheet."""
    return int.from_bytes(hashlib.sha256(json.dumps(parts).encode()).digest()[:6], "big")


def next_trial(course: Course, run_seed: int, number: int) -> Trial:
    seed = seed_from(run_seed, number)
    weights, condition = course.plan(np.random.default_rng(seed))
    trial = Trial(number, seed, weights.astype(np.float32), condition)
    course.meet(trial)
    return trial
