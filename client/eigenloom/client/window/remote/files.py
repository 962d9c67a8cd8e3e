"""Canvases to files, and dropped files to faces."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from eigenloom.client import InvalidInputError, Model, SavedWeights
from eigenloom.client.window.state.faces import CANVASES, Face, chosen

_TABLES = {".csv", ".tsv", ".txt", ".npy", ".xlsx", ".xls", ".ods"}
_LANDMARKS = {".tem", ".pts"}  # the library finds these beside their photograph


def saved_suffixes(model: Model) -> tuple[str, ...]:
    """A face with a shape of its own is saved with its landmarks."""
    return (".png", ".tem") if "shape" in model.groups else (".png",)


def save_face(model: Model, face: Face, folder: Path) -> list[Path]:
    """Write `face` under a name, made from its caption, that no file in `folder` has."""
    words = f"{model.name[:40]} {face.caption[0][:40]}".lower()
    stem = "-".join(re.findall(r"\w+", words))
    stems = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
    sets = ([folder / (stem + suffix) for suffix in saved_suffixes(model)] for stem in stems)
    picture, *landmarks = next(paths for paths in sets if not any(map(Path.exists, paths)))
    model.save(picture, face.weights, tone=face.tone)
    for path in landmarks:
        model.save_landmarks(path, face.weights)
    return [picture, *landmarks]


def load_faces(model: Model, paths: Sequence[Path]) -> tuple[list[Face], list[Path]]:
    """Return the faces that files hold, and the files that are photographs instead.

    Only the first are read: enough to tell whether the canvases have room.
    """
    faces, photographs = [], []
    kept = [path for path in paths if path.suffix.lower() not in _LANDMARKS]
    if not kept:
        raise InvalidInputError(f"{paths[0].name} holds landmarks. Drop the photograph beside it.")
    for path in kept[: CANVASES + 1]:
        if not (saved := _saved(model, path)):
            photographs.append(path)
            continue
        for row, weights in enumerate(saved.weights[: CANVASES + 1], 1):
            note = "from a file" if len(saved.weights) == 1 else f"row {row} of a file"
            faces.append(chosen(path.stem, note, weights, saved.tone))
    return faces, photographs


def _saved(model: Model, path: Path) -> SavedWeights | None:
    if path.suffix.lower() in _TABLES:
        return model.load(path)
    try:
        return model.load(path) if path.suffix.lower() == ".png" else None
    except InvalidInputError:  # it carries no weights
        return None
