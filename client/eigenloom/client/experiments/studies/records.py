"""A record: one run by one participant, as a file of JSON lines that is only ever added to.

The first line is the header. Then comes a line for each sitting and one for each trial. The last
trial's may also hold the run's outcome.
"""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import Rule, check, whole
from eigenloom.client.experiments.stored import DAMAGE, Format
from eigenloom.client.experiments.studies.materials import Materials
from eigenloom.client.experiments.studies.study import Study
from eigenloom.client.experiments.studies.trials import Answer, Course, Trial
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import in_natural_order, user_path
from eigenloom.formats.json_text import with_arrays, with_weights

_FORMAT = Format("eigenloom record", 1, "a record of a study", "Move it out of the folder.")
_PARTICIPANT = Rule(
    "1 to 40 letters, digits, _ and -, such as p1",
    lambda v: isinstance(v, str) and bool(re.fullmatch(r"\w[\w-]{0,39}", v)),
)


@dataclass(frozen=True)
class Header:
    participant: str
    run: int
    seed: int
    trials: int  # as planned
    model: str
    model_hash: str
    study: dict[str, Any]
    observer: dict[str, Any]  # its "kind" and, for a simulated one, the truth about it
    materials: Materials

    def __post_init__(self) -> None:
        check("participant", self.participant, _PARTICIPANT)
        check("run", self.run, whole(1, 9999))

    @property
    def stem(self) -> str:
        return f"{self.participant}-run{self.run}"

    @property
    def by_person(self) -> bool:
        return bool(self.observer["kind"] == "person")


class Outcome(NamedTuple):
    """Where a run's course ended, kept so that an analysis need not go through it again."""

    face: Floats  # (rank,)
    digest: str  # of this face and of all that led to it


class Entry(NamedTuple):
    trial: Trial
    answer: Answer
    sitting: int  # from 1; it goes up each time that the run is resumed
    time: str  # UTC


@dataclass
class Record:
    path: Path | None  # None for a run that was given no folder
    header: Header
    entries: list[Entry] = field(default_factory=list)
    sittings: list[dict[str, Any]] = field(default_factory=list)
    size: int = 0  # in bytes, of its whole lines
    kept: Outcome | None = None  # on the line of the last trial

    @property
    def name(self) -> str:
        return str(self.path or f"the record {self.header.stem}")

    @property
    def complete(self) -> bool:
        ended = bool(self.entries) and self.entries[-1].answer.final
        return ended or len(self.entries) >= self.header.trials

    @property
    def unmatched(self) -> int:
        """The number of trials with a face that missed the finish, or was clipped too much."""
        return sum(not entry.answer.achieved.get("matched", True) for entry in self.entries)

    @property
    def progress(self) -> str:
        """How far the run has got, and what to do next."""
        name, done = self.header.participant, len(self.entries)
        kept = f", which are in {self.path}" if self.path else ""
        if self.complete:
            return f"{name} finished {done} trials{kept}."
        way_on = " Run the same command to go on." if self.path else ""
        return f"{name} has done {done} of {self.header.trials} trials{kept}.{way_on}"

    @property
    def truth(self) -> dict[str, Any]:
        """What a simulated observer hid: its (rank,) "template", or its "pse" and "jnd"."""
        hidden = self.header.observer.get("truth", {})
        return {key: np.array(value) if np.ndim(value) else value for key, value in hidden.items()}

    @cached_property
    def study(self) -> Study:
        return Study.from_table(self.header.study)

    @cached_property
    def choice_rule(self) -> Rule:
        return whole(1, self.study.procedure.choices)

    def first(self, trials: int) -> "Record":
        """Return the run as it stood after some trials, to see how a result grows with them."""
        return Record(self.path, self.header, self.entries[:trials], self.sittings)

    def conclude(self, face: Floats) -> None:
        """Keep the outcome of a course that has just ended."""
        face = face.astype(float)
        self.kept = Outcome(face, self._digest(face))

    def outcome(self) -> Floats | None:
        """Return the course's outcome: as it was kept, if nothing has changed since, or afresh."""
        if self.kept and self.kept.digest == self._digest(self.kept.face):
            return self.kept.face
        course = self.study.procedure.course(self.header.materials)
        self.replay(course)
        return course.outcome

    def replay(self, course: Course) -> None:
        """Bring a new course to where this run stands."""
        for trial, answer, *_ in self.entries:
            try:
                course.meet(trial)
                course.learn(trial, answer)
            except (*DAMAGE, IndexError):
                raise InvalidInputError(
                    f"{self.name}: trial {trial.number} does not follow from those before it, so "
                    "the file was edited or damaged. Restore it from a copy."
                ) from None

    def _digest(self, face: Floats) -> str:
        answers = [(entry.answer.choice, entry.answer.final) for entry in self.entries]
        grids = (entry.trial.weights for entry in self.entries)
        digest = hashlib.sha256(json.dumps(answers).encode())
        for values in (*self.header.materials.values(), *grids, face):
            digest.update((values + 0).tobytes())  # JSON reads -0 as 0
        return digest.hexdigest()


def header_line(header: Header) -> str:
    facts = _FORMAT.stamp | vars(header)
    materials = facts.pop("materials")
    return with_arrays(facts, "materials", materials)


def last_trial_line(record: Record) -> str:
    header, entry = record.header, record.entries[-1]
    trial = entry.trial
    facts = {
        "trial": trial.number,
        "participant": header.participant,
        "sitting": entry.sitting,
        "time": entry.time,
        "seed": trial.seed,
        "condition": trial.condition,
        **vars(entry.answer),
        "model_hash": header.model_hash,
    }
    if record.kept:
        facts["outcome"] = record.kept._asdict()
    return with_weights(facts, trial.weights)


def read_record(path: str | os.PathLike[str], *, most_trials: int | None = None) -> Record:
    path = user_path(path)
    with path.open("rb") as file:
        first = file.readline()
        record = Record(path, _header(first, path), size=len(first))
        for number, line in enumerate(file, 2):
            if len(record.entries) == most_trials:
                break
            try:
                if line.strip():
                    _take(record, msgspec.json.decode(line))  # far quicker than `json` with floats
            except (*DAMAGE, msgspec.DecodeError):
                if not line.endswith(b"\n"):
                    break
                raise InvalidInputError(
                    f"{path}, line {number}, is not trial {len(record.entries) + 1} of this "
                    "record: the file was edited or damaged. Restore it from a copy."
                ) from None
            record.size += len(line)
    return record


def read_records(*places: str | os.PathLike[str]) -> list[Record]:
    """Read records, and folders of them, in the order p1, p2, ... p10."""
    paths = [
        path
        for place in (user_path(place) for place in places)
        for path in (record_paths(place) if place.is_dir() else [place])
    ]
    if not paths:
        raise InvalidInputError(
            f"There are no records in {', '.join(map(str, places))}. Give the folder that "
            "`eigenloom run` wrote to."
        )
    return sorted(map(read_record, paths), key=lambda record: in_natural_order(record.header.stem))


def record_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.jsonl") if not path.name.startswith("."))


def _header(line: bytes, path: Path) -> Header:
    with _FORMAT.reading(path, line) as facts:
        materials = {key: np.array(values) for key, values in facts.pop("materials").items()}
        return Header(**facts, materials=materials)


def _take(record: Record, line: dict[str, Any]) -> None:
    if "trial" not in line:
        record.sittings.append(
            {key: line[key] for key in ("sitting", "time", "versions", "display")}
        )
        return
    header = record.header
    weights = np.array(line["weights"], np.float32)
    expected = len(record.entries) + 1, header.participant, header.model_hash
    if (line["trial"], line["participant"], line["model_hash"]) != expected:
        raise ValueError
    check("choice", line["choice"], record.choice_rule)
    trial = Trial(line["trial"], line["seed"], weights, line["condition"])
    answer = Answer(line["choice"], line["final"], line["timing"], line["achieved"])
    if kept := line.get("outcome"):
        record.kept = Outcome(np.array(kept["face"], float), kept["digest"])
    record.entries.append(Entry(trial, answer, line["sitting"], line["time"]))
