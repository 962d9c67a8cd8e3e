"""Canvases to files, and dropped files to faces."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path

from eigenloom.client import InvalidInputError, Model, SavedWeights
from eigenloom.client.window.plots.figure import draw_figure
from eigenloom.client.window.state.faces import CANVASES, Face, chosen
from eigenloom.formats.files import LANDMARK_SUFFIXES, WEIGHTS_SUFFIXES, replacing, safe_stem


def saved_suffixes(model: Model) -> tuple[str, ...]:
    """A face with a shape of its own is saved with its landmarks."""
    return (".png", ".tem") if "shape" in model.groups else (".png",)


def save_face(model: Model, face: Face, folder: Path) -> list[Path]:
    """Write `face` under a name made from its caption."""
    picture, *landmarks = _new_paths(folder, (model.name, face.caption[0]), saved_suffixes(model))
    model.save(picture, face.weights, tone=face.tone)
    for path in landmarks:
        model.save_landmarks(path, face.weights)
    return [picture, *landmarks]


def save_figure(model: Model, faces: Sequence[Face], folder: Path) -> list[Path]:
    """Write `faces` side by side, in one picture."""
    pictures = [model.render(face.weights, face.tone) for face in faces]
    captions = [face.caption_with_edits(model) for face in faces]
    figure = draw_figure(pictures, captions, model.credit)
    paths = _new_paths(folder, (model.name, "figure"), (".png",))
    with replacing(paths[0]) as partial:
        figure.save(partial, "PNG", compress_level=3)
    return paths


def load_faces(model: Model, paths: Sequence[Path]) -> tuple[list[Face], list[Path]]:
    """Return the faces that files hold, and the files that are photographs instead.

    Only the first are read: enough to tell whether the canvases have room.
    """
    faces, photographs = [], []
    # The library finds landmarks beside their photograph.
    kept = [path for path in paths if path.suffix.lower() not in LANDMARK_SUFFIXES]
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


def _new_paths(folder: Path, words: Sequence[str], suffixes: Sequence[str]) -> list[Path]:
    """Return a path with each suffix, under a name that no such file in `folder` has."""
    stem = "_".join(filter(None, map(safe_stem, words))).lower().replace("_", "-") or "face"
    stems = (stem if n == 1 else f"{stem}_{n}" for n in count(1))
    sets = ([folder / (stem + suffix) for suffix in suffixes] for stem in stems)
    return next(paths for paths in sets if not any(map(Path.exists, paths)))


def _saved(model: Model, path: Path) -> SavedWeights | None:
    if path.suffix.lower() in WEIGHTS_SUFFIXES:
        return model.load(path)
    try:
        return model.load(path) if path.suffix.lower() == ".png" else None
    except InvalidInputError:  # it carries no weights
        return None
