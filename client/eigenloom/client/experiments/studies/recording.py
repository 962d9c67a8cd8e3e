"""Starting a record or resuming one, and adding to it."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout

from eigenloom.arrays import Floats
from eigenloom.client.experiments.studies.pooling import check_alike, difference
from eigenloom.client.experiments.studies.records import (
    Entry,
    Header,
    Record,
    header_line,
    last_trial_line,
    read_record,
    record_paths,
)
from eigenloom.client.experiments.studies.trials import Answer, Trial
from eigenloom.errors import InvalidInputError, ModelMismatchError
from eigenloom.formats.files import replacing
from eigenloom.formats.json_text import as_json

_LOCKS = ".locks"


class Recorder:
    """Adds to a record. Each line is in its file, if it has one, when the method returns."""

    def __init__(self, record: Record, file: BinaryIO | None) -> None:
        self.record = record
        self._file = file

    def begin_sitting(self, display: dict[str, Any] | None) -> None:
        sitting = {
            "sitting": len(self.record.sittings) + 1,
            "time": _now(),
            "versions": {"eigenloom": version("eigenloom"), "numpy": np.__version__},
            "display": display,
        }
        if self._file:
            self._write(self._file, as_json(sitting))
        self.record.sittings.append(sitting)

    def add(self, trial: Trial, answer: Answer, outcome: Floats | None = None) -> None:
        """Add a trial and, if it is the last, any `outcome` of the course."""
        record = self.record
        record.entries.append(Entry(trial, answer, len(record.sittings), _now()))
        if outcome is not None and record.complete:
            record.conclude(outcome)
        if self._file:
            self._write(self._file, last_trial_line(record))

    def _write(self, file: BinaryIO, line: str) -> None:
        self.record.size += file.write(f"{line}\n".encode())
        file.flush()
        # A power cut must not cost a person's trial. A program can answer its own again.
        if self.record.header.by_person:
            os.fsync(file.fileno())


@contextmanager
def recording(folder: Path | None, header: Header) -> Iterator[Recorder]:
    """Start the record that `header` describes, or resume it. One program at a time may."""
    if folder is None:
        yield Recorder(Record(None, header), None)
        return
    path = folder / f"{header.stem}.jsonl"
    (folder / _LOCKS).mkdir(parents=True, exist_ok=True)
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


def has_trials(folder: Path) -> bool:
    return any(read_record(path, most_trials=1).entries for path in record_paths(folder))


def _claim(path: Path, header: Header) -> Record:
    way_out = "Undo the change, or give the new study a folder of its own with -o."
    others = record_paths(path.parent)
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
            size = partial.write_bytes(f"{header_line(header)}\n".encode())
        return Record(path, header, size=size)
    check_alike(record, header, way_out)
    if record.complete:
        raise InvalidInputError(
            f"{header.participant} has already finished run {header.run}, in {path}. Check the "
            f"name, or pass --run {header.run + 1} to add another run."
        )
    if change := difference(record.header.observer, header.observer):
        raise InvalidInputError(f"{path} was begun by a different observer: {change}. {way_out}")
    return record


def _check_joins(others: Sequence[Path], header: Header, way_out: str) -> None:
    """Refuse another study than the folder's. A run that was left before trial 1 has no say."""
    for path in others:
        other = read_record(path, most_trials=1)
        try:
            check_alike(other, header, way_out)
        except (InvalidInputError, ModelMismatchError):
            if other.entries or _is_running(path):
                raise
        if other.entries:
            return


def _lock(path: Path) -> BaseFileLock:
    # The system lets go of this lock when its holder dies, so a killed run leaves none behind.
    return FileLock(path.parent / _LOCKS / path.stem.casefold())


def _is_running(path: Path) -> bool:
    try:
        with _lock(path).acquire(timeout=0):
            return False
    except Timeout:
        return True


def _now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds")
