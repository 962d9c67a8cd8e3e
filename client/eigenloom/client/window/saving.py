"""Canvases to PNG files and back."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from eigenloom.client import Model
from eigenloom.client.window.faces import CANVASES, Face, chosen


def save_face(model: Model, face: Face, folder: Path) -> Path:
    """Write `face` under a name, made from its caption, that no file in `folder` has."""
    words = f"{model.name[:40]} {face.caption[0][:40]}".lower()
    stem = "-".join(re.findall(r"\w+", words))
    paths = (folder / (f"{stem}.png" if n == 1 else f"{stem}_{n}.png") for n in count(1))
    path = next(path for path in paths if not path.exists())
    model.save(path, face.weights, tone=face.tone)
    return path


def load_faces(model: Model, paths: Sequence[Path]) -> list[Face]:
    """Return the first faces that files hold: enough to tell whether the canvases have room."""
    faces = []
    for path in paths[: CANVASES + 1]:
        saved = model.load(path)
        for row, weights in enumerate(saved.weights[: CANVASES + 1], 1):
            note = "from a file" if len(saved.weights) == 1 else f"row {row} of a file"
            faces.append(chosen(path.stem, note, weights, saved.tone))
    return faces
