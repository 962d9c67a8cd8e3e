"""manifest.json: all that is needed to make a set again."""

import hashlib
import platform
import re
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model, Tone
from eigenloom.client.experiments.settings import from_table
from eigenloom.client.experiments.stimuli.design import Design
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.stimuli.matching import Achieved, Levelling
from eigenloom.client.experiments.stored import Format
from eigenloom.errors import InvalidInputError
from eigenloom.formats.json_text import as_json, with_weights

NAME = "manifest.json"
IMAGES = "images"

_FORMAT = Format("eigenloom stimuli", 1, "a set's manifest", "Restore it from a copy.")
# Files are read and deleted by these names, so none may lead out of the folder.
_IMAGE_FILE = re.compile(rf"{IMAGES}/[\w+-]+\.png")
_OTHER_FILE = re.compile(r"[\w-]+\.\w+")


@dataclass(frozen=True)
class Entry:
    file: str  # relative to the folder, with forward slashes
    weights: Floats  # (rank,) float32
    clipped: float  # the share of the face's values that synthesis took past black or white
    achieved: Achieved

    @property
    def most_clipped(self) -> float:
        return max(self.clipped, self.achieved.clipped)


@dataclass(frozen=True)
class Manifest:
    model_name: str
    model_hash: str
    tone: Tone
    finish: Finish
    entries: list[Entry]
    digests: dict[str, str]  # of the files that are not stimuli

    @property
    def files(self) -> list[str]:
        return [*self.digests, *(entry.file for entry in self.entries)]


class ManifestWriter:
    """Writes a stimulus a line, as it is made."""

    def __init__(self, file: TextIO, model: Model, design: Design, finish: Finish) -> None:
        libraries = {name: version(name) for name in ("eigenloom", "numpy", "pillow")}
        head = {
            **_FORMAT.stamp,
            "made": datetime.now(timezone.utc).isoformat(timespec="seconds"),
            "versions": {**libraries, "python": platform.python_version()},
            "model": model.name,
            "model_hash": model.hash,
            "method": model.method,
            "credit": model.credit,
            "kind": design.kind,
            "seed": design.seed,
            "settings": dict(design.settings),
            "tone": design.tone,
            "finish": asdict(finish),
        }
        file.write("{\n" + "".join(f'"{key}": {as_json(value)},\n' for key, value in head.items()))
        file.write('"stimuli": [')
        self._file = file
        self._separator = "\n"

    def add(self, entry: Entry) -> None:
        achieved = entry.achieved
        facts = {
            "file": entry.file,
            "luminance": achieved.luminance,
            "contrast": achieved.contrast,
            "clipped": entry.clipped,
            "clipped_by_matching": achieved.clipped,
            "gain": achieved.levelling.gain,
            "offset": achieved.levelling.offset,
        }
        self._file.write(self._separator + with_weights(facts, entry.weights))
        self._separator = ",\n"

    def end(self, others: list[Path]) -> None:
        digests = {path.name: digest(path) for path in others}
        self._file.write(f'\n],\n"sha256": {as_json(digests, indent=1)}\n}}\n')


def digest(path: Path) -> str:
    """Return a file's SHA-256. Text is hashed with LF line ends, since Git changes them."""
    hashed, is_text = hashlib.sha256(), path.suffix in (".csv", ".js")
    with path.open("rb") as file:
        for line in file:
            hashed.update(line.replace(b"\r\n", b"\n") if is_text else line)
    return hashed.hexdigest()


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    if not path.is_file():
        raise InvalidInputError(f"{folder} is not a set of stimuli: it has no {NAME}.")
    with _FORMAT.reading(path, path.read_bytes(), object_hook=_as_entry) as facts:
        entries, digests = list(facts["stimuli"]), dict(facts["sha256"])
        if not entries or not all(isinstance(entry, Entry) for entry in entries):
            raise InvalidInputError("its stimuli lack weights")
        strays = [entry.file for entry in entries if not _IMAGE_FILE.fullmatch(entry.file)]
        if strays := strays + [name for name in digests if not _OTHER_FILE.fullmatch(name)]:
            raise InvalidInputError(f"{strays[0]!r} is not a file of a set")
        finish = from_table(Finish, facts["finish"], "finish")
        name, model_hash = str(facts["model"]), str(facts["model_hash"])
        return Manifest(name, model_hash, facts["tone"], finish, entries, digests)


def _as_entry(facts: dict[str, Any]) -> Entry | dict[str, Any]:
    """Pack each stimulus as it is parsed: as lists, its weights take eight times the memory."""
    if not ("weights" in facts and "file" in facts):
        return facts
    levelling = Levelling(float(facts["gain"]), float(facts["offset"]))
    measures = (float(facts[key]) for key in ("luminance", "contrast", "clipped_by_matching"))
    luminance, contrast, clipped = measures
    achieved = Achieved(luminance, contrast, clipped, levelling)
    return Entry(facts["file"], np.array(facts["weights"], np.float32), facts["clipped"], achieved)
