"""What a person should look at before trusting a set of faces: copies, outliers, exposure."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.framing import Box
from eigenloom.server.photos.notes import note

_MINIATURE = (16, 20)
_NEAR = 0.04  # the RMS difference of near copies, as a share of their contrast
_NEIGHBOURS = 48
_LEAST_LIKENESS = 0.4  # as a share of the set's median likeness
_LEAST_DEVIATIONS = 3  # below that median, by a robust estimate of the set's spread
_FEWEST_TO_JUDGE = 5
_NEARLY_BLACK, _WHITE = 40, 250  # grey levels
_FEWEST_LEVELS = 8  # with fewer, rounding alone makes sound faces black or white
_EXPOSURE_SIDE = 64  # pixels sampled along the shorter side, at least


def review_faces(
    names: Sequence[str], faces: Pixels, inner: Box, levels: int | None
) -> tuple[list[str], tuple[int, ...]]:
    """Return sentences about (n, H, W[, 3]) faces, and the indices of those that look faulty."""
    duplicates = find_duplicates(faces)
    repeats = {index for group in duplicates for index in group[1:]}
    near = find_near_copies(faces, [at for at in range(len(names)) if at not in repeats])
    notes = note("Duplicates, all kept", [" = ".join(names[at] for at in g) for g in duplicates])
    notes += note("Near duplicates, all kept", [f"{names[a]} ~ {names[b]}" for a, b in near])
    doubts = {"Unlike the rest, perhaps misaligned": _find_outliers(faces, inner)}
    doubts["Grey, among faces in colour"] = _find_grey(faces)
    if levels is None or levels >= _FEWEST_LEVELS:
        doubts["Nearly black"] = _find_nearly_black(faces)
        doubts["Blown out, with most of the face pure white"] = _find_blown_out(faces, inner)
    for doubt, indices in doubts.items():
        notes += note(doubt, [names[index] for index in indices])
    return notes, tuple(sorted({index for indices in doubts.values() for index in indices}))


def find_duplicates(faces: Pixels) -> list[list[int]]:
    """Return the indices of each group of identical (n, H, W[, 3]) faces."""
    groups = defaultdict(list)
    for index, face in enumerate(faces):
        groups[hashlib.sha256(np.ascontiguousarray(face).data).digest()].append(index)
    return [group for group in groups.values() if len(group) > 1]


def find_near_copies(faces: Pixels, indices: list[int]) -> list[tuple[int, int]]:
    """Return the pairs among `indices` that look like one photograph, resized or saved again.

    Such copies are equally bright, so each face is compared only with its neighbours in
    brightness, and the work grows no faster than the set.
    """
    miniatures = np.stack([_miniature(faces[index], (0, 0, 1, 1)).ravel() for index in indices])
    order = miniatures.mean(axis=1).argsort(kind="stable")
    miniatures, numbers = miniatures[order], np.array(indices)[order]
    pairs = []
    for at, miniature in enumerate(miniatures[:-1]):
        differences = miniatures[at + 1 : at + 1 + _NEIGHBOURS] - miniature
        squares = np.einsum("ij,ij->i", differences, differences) / miniature.size
        if squares.min() < _NEAR**2 * miniature.var():
            first, second = sorted(numbers[[at, at + 1 + squares.argmin()]].tolist())
            pairs.append((first, second))
    return sorted(pairs)


def _find_outliers(faces: Pixels, inner: Box) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces whose features lie out of place."""
    if len(faces) < _FEWEST_TO_JUDGE:
        return []
    patterns = np.stack([_features(face, inner) for face in faces])
    likeness = patterns @ np.median(patterns, axis=0)
    usual = np.median(likeness)
    # In a set that is loosely aligned throughout, a poor likeness is nothing to single out.
    spread = 1.4826 * np.median(abs(likeness - usual))
    least = min(_LEAST_LIKENESS * usual, usual - _LEAST_DEVIATIONS * spread)
    return [int(at) for at in np.flatnonzero(likeness < least)]


def _find_nearly_black(faces: Pixels) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces that have nothing light in them at all.

    It goes by the highlights, never the skin: the darkest face has whites to its eyes.
    """
    return [at for at, face in enumerate(faces) if (_sampled(face) > _NEARLY_BLACK).mean() < 1e-3]


def _find_blown_out(faces: Pixels, inner: Box) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces whose inner part is mostly pure white."""
    height, width = faces.shape[1:3]
    left, top, right, bottom = np.multiply(inner, [width, height] * 2).astype(int)
    parts = faces[:, top : bottom + 1, left : right + 1]
    return [at for at, part in enumerate(parts) if (_sampled(part) >= _WHITE).mean() > 0.5]


def _find_grey(faces: Pixels) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces without colour, if most faces have some."""
    if faces.ndim == 3:
        return []
    grey = [at for at, face in enumerate(faces) if not np.diff(_sampled(face)).any()]
    return grey if 2 * len(grey) <= len(faces) else []


def _sampled(face: Pixels) -> Pixels:
    step = min(face.shape[:2]) // _EXPOSURE_SIDE or 1
    return face[::step, ::step]


def _features(face: Pixels, inner: Box) -> Floats:
    """Return where the inner face is darker or lighter than its surroundings, at unit length.

    Hair, skin tone and lighting are left out: they make a person rare, not a photograph faulty.
    """
    import cv2

    shades = np.log(_miniature(face, inner) + 16)
    detail = shades - cv2.GaussianBlur(shades, (0, 0), 2)
    pattern = np.tanh(detail / (abs(detail).mean() + 1e-3)).ravel()
    pattern -= pattern.mean()
    return np.asarray(pattern / max(float(np.linalg.norm(pattern)), 1e-3), np.float32)


def _miniature(face: Pixels, part: Box) -> Floats:
    height, width = face.shape[:2]
    box = (part[0] * width, part[1] * height, part[2] * width, part[3] * height)
    small = Image.fromarray(face).resize(_MINIATURE, Image.Resampling.BOX, box)
    return np.asarray(small.convert("L"), np.float32)
