"""What a person should look at before trusting a set of faces: copies, outliers, exposure."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.framing import Box
from eigenloom.server.photos.notes import note
from eigenloom.threads import map_ahead

_BATCH_VALUES = 1 << 20  # of the faces that are looked at in one step
_MINIATURE = (16, 20)
_NEAR = 0.04  # the RMS difference of near copies, as a share of their contrast
_NEIGHBOURS = 48
_LEAST_LIKENESS = 0.4  # as a share of the set's median likeness
_LEAST_DEVIATIONS = 3  # below that median, by a robust estimate of the set's spread
_FEWEST_TO_JUDGE = 5
_NEARLY_BLACK, _WHITE = 40, 250  # grey levels
_FEWEST_LEVELS = 8  # with fewer, rounding alone makes sound faces black or white
_EXPOSURE_SIDE = 64  # pixels sampled along the shorter side, at least


@dataclass(frozen=True)
class Copies:
    """The indices of faces that are one photograph."""

    identical: list[list[int]]
    near: list[tuple[int, int]]  # resized or saved again; among the first of each identical group

    @classmethod
    def among(cls, faces: Pixels) -> "Copies":
        identical = find_duplicates(faces)
        repeats = {index for group in identical for index in group[1:]}
        distinct = [at for at in range(len(faces)) if at not in repeats]
        return cls(identical, find_near_copies(faces, distinct))

    def notes(self, names: Sequence[str]) -> list[str]:
        identical = [" = ".join(names[at] for at in group) for group in self.identical]
        near = [f"{names[first]} ~ {names[second]}" for first, second in self.near]
        return note("Duplicates, all kept", identical) + note("Near duplicates, all kept", near)


def review_faces(
    names: Sequence[str], faces: Pixels, inner: Box, levels: int | None
) -> tuple[list[str], tuple[int, ...]]:
    """Return sentences about those of (n, H, W[, 3]) faces that look faulty, and their indices."""
    notes = []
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
    digests = map_ahead(
        lambda some: [hashlib.sha256(face.data).digest() for face in some], _batches(faces)
    )
    for index, digest in enumerate(chain.from_iterable(digests)):
        groups[digest].append(index)
    return [group for group in groups.values() if len(group) > 1]


def find_near_copies(faces: Pixels, indices: list[int]) -> list[tuple[int, int]]:
    """Return the pairs among `indices` that look like one photograph, resized or saved again.

    Such copies are equally bright, so each face is compared only with its neighbours in
    brightness, and the work grows no faster than the set.
    """
    miniatures = _miniatures(faces, (0, 0, 1, 1)).reshape(len(faces), -1)[indices]
    order = miniatures.mean(axis=1).argsort(kind="stable")
    miniatures, numbers = miniatures[order], np.array(indices)[order]
    pairs, limits = [], _NEAR**2 * miniatures.var(axis=1)
    for at, miniature in enumerate(miniatures[:-1]):
        differences = miniatures[at + 1 : at + 1 + _NEIGHBOURS] - miniature
        squares = np.einsum("ij,ij->i", differences, differences) / miniature.size
        if squares.min() < limits[at]:
            first, second = sorted(numbers[[at, at + 1 + squares.argmin()]].tolist())
            pairs.append((first, second))
    return sorted(pairs)


def _find_outliers(faces: Pixels, inner: Box) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces whose features lie out of place."""
    if len(faces) < _FEWEST_TO_JUDGE:
        return []
    patterns = _patterns(_miniatures(faces, inner))
    likeness = patterns @ np.median(patterns, axis=0)
    usual = np.median(likeness)
    # In a set that is loosely aligned throughout, a poor likeness is nothing to single out.
    spread = 1.4826 * np.median(abs(likeness - usual))
    least = min(_LEAST_LIKENESS * usual, usual - _LEAST_DEVIATIONS * spread)
    return _indices(likeness < least)


def _find_nearly_black(faces: Pixels) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces that have nothing light in them at all.

    It goes by the highlights, never the skin: the darkest face has whites to its eyes.
    """
    return _indices(_shares(faces, lambda values: values > _NEARLY_BLACK) < 1e-3)


def _find_blown_out(faces: Pixels, inner: Box) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces whose inner part is mostly pure white."""
    height, width = faces.shape[1:3]
    left, top, right, bottom = np.multiply(inner, [width, height] * 2).astype(int)
    parts = faces[:, top : bottom + 1, left : right + 1]
    return _indices(_shares(parts, lambda values: values >= _WHITE) > 0.5)


def _find_grey(faces: Pixels) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces without colour, if most faces have some."""
    if faces.ndim == 3:
        return []
    grey = _indices(_shares(faces, np.diff) == 0)
    return grey if 2 * len(grey) <= len(faces) else []


def _shares(faces: Pixels, test: Callable[[Pixels], NDArray[Any]]) -> Floats:
    """Return the (n,) shares of an even sample of each face's values for which `test` is not 0."""
    step = min(faces.shape[1:3]) // _EXPOSURE_SIDE or 1
    results = chain.from_iterable(map(test, _batches(faces[:, ::step, ::step])))
    return np.array([np.count_nonzero(each) / each.size for each in results])


def _patterns(miniatures: Floats) -> Floats:
    """Return, in rows of unit length, where each face is darker or lighter than its surroundings.

    Hair, skin tone and lighting are left out: they make a person rare, not a photograph faulty.
    """
    import cv2

    shades = np.log(miniatures + 16)
    shades -= [cv2.GaussianBlur(each, (0, 0), 2) for each in shades]
    detail = shades.reshape(len(shades), -1)
    patterns = np.tanh(detail / (abs(detail).mean(axis=1, keepdims=True) + 1e-3))
    patterns -= patterns.mean(axis=1, keepdims=True)
    return np.asarray(patterns / np.linalg.norm(patterns, axis=1, keepdims=True).clip(1e-3))


def _miniatures(faces: Pixels, part: Box) -> Floats:
    """Return a part of each of (n, H, W[, 3]) faces, as (n, h, w) small grey pictures."""
    left, top, right, bottom = np.multiply(part, faces.shape[2:0:-1] * 2).tolist()

    def shrunk(some: Pixels) -> Pixels:
        narrow = _narrowed(some, left, right, _MINIATURE[0])
        return _narrowed(narrow.swapaxes(1, 2), top, bottom, _MINIATURE[1]).swapaxes(1, 2)

    small = np.concatenate(list(map_ahead(shrunk, _batches(faces))))
    grey = Image.fromarray(np.concatenate(small)).convert("L")
    return np.asarray(grey, np.float32).reshape(small.shape[:3])


def _narrowed(pictures: Pixels, left: float, right: float, width: int) -> Pixels:
    """Average a span of every row of (n, H, W[, 3]) pictures to `width` pixels, in one call."""
    rows = Image.fromarray(pictures.reshape(-1, *pictures.shape[2:]))
    narrow = rows.resize((width, rows.height), Image.Resampling.BOX, (left, 0, right, rows.height))
    return np.asarray(narrow).reshape(*pictures.shape[:2], width, *pictures.shape[3:])


def _batches(faces: Pixels) -> Iterator[Pixels]:
    step = _BATCH_VALUES // faces[0].size or 1
    return (np.ascontiguousarray(faces[at : at + step]) for at in range(0, len(faces), step))


def _indices(marks: NDArray[np.bool_]) -> list[int]:
    return [int(at) for at in np.flatnonzero(marks)]
