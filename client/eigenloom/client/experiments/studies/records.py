"""A record: one run by one participant, as a file of JSON lines that is only ever added to.

The first line is the header. Then comes a line for each sitting and one for each trial.
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timezone
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from eigenloom.client.experiments.studies.materials import Materials
from eigenloom.client.experiments.studies.settings import Rule, check, whole
from eigenloom.client.experiments.studies.study import Study
from eigenloom.client.experiments.studies.trials import Answer, Trial
from eigenloom.errors import InvalidInputError, ModelMismatchError
from eigenloom.formats.files import replacing

FORMAT_VERSION = 1

_FORMAT = "eigenloom record"
_PARTICIPANT = Rule(
    "1 to 40 letters, digits, _ and -, such as p1",
    lambda v: isinstance(v, str) and bool(re.fullmatch(r"\w[\w-]{0,39}", v)),
)
_DAMAGE = (ValueError, KeyError, TypeError)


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


class Entry(NamedTuple):
    trial: Trial
    answer: Answer
    sitting: int  # from 1; it goes up each time that the run is resumed
    time: str  # UTC


@dataclass
class Record:
    path: Path
    header: Header
    entries: list[Entry] = field(default_factory=list)
    sittings: list[dict[str, Any]] = field(default_factory=list)
    size: int = 0  # in bytes, of its whole lines

    @property
    def complete(self) -> bool:
        ended = bool(self.entries) and self.entries[-1].answer.final
        return ended or len(self.entries) >= self.header.trials

    @property
    def unmatched(self) -> int:
        """The number of trials with a face that missed the finish, or was clipped too much."""
        return sum(not entry.answer.achieved.get("matched", True) for entry in self.entries)

    @cached_property
    def study(self) -> Study:
        return Study.from_table(self.header.study)


class Recorder:
    """Adds to a record. Each line is on the disk when its method returns."""

    def __init__(self, record: Record, file: BinaryIO) -> None:
        self.record = record
        self._file = file

    def begin_sitting(self, display: dict[str, Any] | None) -> None:
        sitting = {
            "sitting": len(self.record.sittings) + 1,
            "time": _now(),
            "versions": {name: version(name) for name in ("eigenloom", "numpy")},
            "display": display,
        }
        self._write(sitting)
        self.record.sittings.append(sitting)

    def add(self, trial: Trial, answer: Answer) -> None:
        entry = Entry(trial, answer, len(self.record.sittings), _now())
        self._write(
            {
                "trial": trial.number,
                "participant": self.record.header.participant,
                "sitting": entry.sitting,
                "time": entry.time,
                "seed": trial.seed,
                "condition": trial.condition,
                **vars(answer),
                "model_hash": self.record.header.model_hash,
                "weights": trial.weights,
            }
        )
        self.record.entries.append(entry)

    def _write(self, content: dict[str, Any]) -> None:
        self.record.size += self._file.write(_line(content))
        self._file.flush()
        os.fsync(self._file.fileno())


@contextmanager
def recording(folder: Path, header: Header) -> Iterator[Recorder]:
    """Start the record that `header` describes, or resume it. One program at a time may."""
    path = folder / f"{header.stem}.jsonl"
    folder.mkdir(parents=True, exist_ok=True)
    lock = _lock(path)
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise InvalidInputError(
            f"Another program is running {header.participant} in {folder}. Let it finish first."
        ) from None
    try:
        record = _claim(path, header)
        with path.open("rb+") as file:
            # What follows the last whole line is a trial that was cut off while being written.
            file.truncate(record.size)
            file.seek(record.size - 1)
            if file.read(1) != b"\n":
                record.size += file.write(b"\n")
            yield Recorder(record, file)
    finally:
        lock.release()


def read_record(path: str | os.PathLike[str], *, most_trials: int | None = None) -> Record:
    path = Path(path)
    with path.open("rb") as file:
        first = file.readline()
        record = Record(path, _header(first, path), size=len(first))
        for number, line in enumerate(file, 2):
            if len(record.entries) == most_trials:
                break
            try:
                if line.strip():
                    _take(record, json.loads(line))
            except _DAMAGE:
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
        for place in map(Path, places)
        for path in (_record_paths(place) if place.is_dir() else [place])
    ]
    if not paths:
        raise InvalidInputError(
            f"There are no records in {', '.join(map(str, places))}. Give the folder that "
            "`eigenloom run` wrote to."
        )
    return sorted(map(read_record, paths), key=lambda record: _natural(record.header.stem))


def has_trials(folder: Path) -> bool:
    return any(read_record(path, most_trials=1).entries for path in _record_paths(folder))


def check_one_study(records: Sequence[Record]) -> None:
    """Refuse records that cannot be pooled, or that would count someone twice."""
    seen: dict[str, int] = {}
    for at, record in enumerate(records):
        if (first := seen.setdefault(record.header.stem.casefold(), at)) != at:
            raise InvalidInputError(
                f"{records[first].path} and {record.path} both hold {record.header.stem}. "
                "Leave one out."
            )
        _check_alike(records[0], record.header, f"Analyse it apart from {record.path}.")


def _lock(path: Path) -> BaseFileLock:
    # The system lets go of this lock when its holder dies, so a killed run leaves none behind.
    return FileLock(path.parent / ".locks" / path.stem.casefold())


def _is_running(path: Path) -> bool:
    try:
        with _lock(path).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _natural(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(40), name)


def _record_paths(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.jsonl") if not path.name.startswith("."))


def _check_alike(record: Record, new: Header, way_out: str) -> None:
    """Refuse to put the trials of `new` with those of another model, study or kind of observer."""
    old = record.header
    if old.model_hash != new.model_hash:
        raise ModelMismatchError(
            f"{record.path} was made with the model {old.model!r} ({old.model_hash[:12]}), not "
            f"with {new.model!r} ({new.model_hash[:12]}). {way_out}"
        )
    change = _change(
        old.study | {"observer": old.observer["kind"]},
        new.study | {"observer": new.observer["kind"]},
    ) or _change(old.materials, new.materials)
    if change:
        raise InvalidInputError(f"{record.path} is of a different study: {change}. {way_out}")


def _check_joins(others: Sequence[Path], header: Header, way_out: str) -> None:
    """Refuse another study than the folder's. A run that was left before trial 1 has no say."""
    for path in others:
        other = read_record(path, most_trials=1)
        try:
            _check_alike(other, header, way_out)
        except (InvalidInputError, ModelMismatchError):
            if other.entries or _is_running(path):
                raise
        if other.entries:
            return


def _claim(path: Path, header: Header) -> Record:
    way_out = "Undo the change, or give the new study a folder of its own with -o."
    others = _record_paths(path.parent)
    for other in others:
        name = other.name.rpartition("-run")[0]
        # Windows and macOS would take the two for one file.
        if name != header.participant and name.casefold() == header.participant.casefold():
            raise InvalidInputError(
                f"{path.parent} already has a participant {name}. Type that, or another name."
            )
    record = read_record(path) if path.exists() else None
    if record and record.header.stem != header.stem:
        raise InvalidInputError(f"{path} holds {record.header.stem}. Give it back that name.")
    if not record or not record.entries:
        _check_joins([other for other in others if other != path], header, way_out)
        with replacing(path) as partial:
            partial.write_bytes(
                _line({"format": _FORMAT, "version": FORMAT_VERSION, **vars(header)})
            )
        return read_record(path)
    _check_alike(record, header, way_out)
    if record.complete:
        raise InvalidInputError(
            f"{header.participant} has already finished run {header.run}, in {path}. Check the "
            f"name, or pass --run {header.run + 1} to add another run."
        )
    if change := _change(record.header.observer, header.observer):
        raise InvalidInputError(f"{path} was begun by a different observer: {change}. {way_out}")
    return record


def _change(old: dict[str, Any], new: dict[str, Any], section: str = "") -> str | None:
    """Describe the first difference, or return None."""
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            if change := _change(was, now, f"[{key}] "):
                return change
        elif isinstance(now, np.ndarray):
            if not _same_values(np.asarray(was), now):
                return f"the values looked up for its {key} have changed"
        elif (before := json.dumps(was)) != (after := json.dumps(now)) and was != now:
            values = f"was {before}, and is now {after}".replace("null", "not given")
            return f"{section}{key} {values if len(values) < 120 else 'has changed'}"
    return None


def _same_values(old: np.typing.NDArray[Any], new: np.typing.NDArray[Any]) -> bool:
    if old.shape != new.shape or "f" not in (old.dtype.kind, new.dtype.kind):
        return np.array_equal(old, new)
    # Another replica of the server may round an axis differently.
    return np.allclose(old, new, rtol=0, atol=1e-5 * np.abs(new).max())


def _header(line: bytes, path: Path) -> Header:
    try:
        content = json.loads(line)
        known, later = content.pop("format") == _FORMAT, content.pop("version") > FORMAT_VERSION
        if known and not later:
            materials = {key: np.array(values) for key, values in content["materials"].items()}
            return Header(**content | {"materials": materials})
    except (*_DAMAGE, AttributeError):
        known = False
    if known:
        raise InvalidInputError(f"{path} was made by a later Eigenloom. Upgrade to read it.")
    raise InvalidInputError(f"{path} is not a record of a study. Move it out of the folder.")


def _take(record: Record, line: dict[str, Any]) -> None:
    if "trial" not in line:
        record.sittings.append(
            {key: line[key] for key in ("sitting", "time", "versions", "display")}
        )
        return
    header, procedure = record.header, record.study.procedure
    weights = np.array(line["weights"], np.float32)
    expected = len(record.entries) + 1, header.participant, header.model_hash
    if (line["trial"], line["participant"], line["model_hash"]) != expected:
        raise ValueError
    check("choice", line["choice"], whole(1, len(procedure.buttons) or len(weights)))
    trial = Trial(line["trial"], line["seed"], weights, line["condition"])
    answer = Answer(line["choice"], line["final"], line["timing"], line["achieved"])
    record.entries.append(Entry(trial, answer, line["sitting"], line["time"]))


def _line(content: dict[str, Any]) -> bytes:
    return json.dumps(content, default=np.ndarray.tolist, separators=(",", ":")).encode() + b"\n"


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")
