"""The paper's memory: what comes back when a face, whole or damaged, is the key."""

import math
import threading
import weakref
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache, cached

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.science.codes import Indices, Marks
from eigenloom.server.space.space import Space

RULES = ("widrow-hoff", "hebbian")

_TILE_WIDTH = 2048
# Eigenvectors are stored as float32, so a direction with less than this share of its energy in
# the known pixels is only their rounding.
_UNSEEN = 1e-10
# float32's rounding, multiplied by this, is still well under a grey level.
_MOST_FLOAT32_STRETCH = 1000
_REMEMBERED_BYTES = 64 << 20  # of the inverses for the newest masks


@dataclass(frozen=True, eq=False)
class Recalled:
    """What the memory returns for n keys."""

    weights: Floats  # (n, rank); 0 outside the eigenvectors that were used
    pictures: Floats  # (n, *shape), neither rounded nor clipped
    cosines: Floats  # (n,)
    rmse: Floats  # (n,) in grey levels, of the pictures clipped to black and white


def pixel_space(space: Space) -> FaceSpace:
    """Refuse a model that is not a linear memory of pixels."""
    if not isinstance(space, FaceSpace):
        raise InvalidInputError(
            "A shape model has no recall: it needs every landmark, and a damaged key hides some. "
            "Use `project`, or a model trained with --method autoassociator or pca."
        )
    return space


def recall(
    space: Space,
    eigenvalues: Floats,
    keys: Pixels | Floats,
    *,
    eigenvectors: Sequence[int] | None = None,
    rule: str = "widrow-hoff",
    known: Marks | None = None,
    originals: Pixels | Floats | None = None,
) -> Recalled:
    """Recall (n, *shape) keys through the eigenvectors at some indices; by default, through all.

    `known` is an (H, W) mask of the pixels to use. The cosine and the error compare each recall
    with its (n, *shape) `originals` or, without them, with the known pixels of its key.
    """
    space = pixel_space(space)
    if rule not in RULES:
        raise InvalidInputError(f"There is no rule {rule[:40]!r}. Use {' or '.join(RULES)}.")
    used = np.arange(space.rank) if eigenvectors is None else np.asarray(eigenvectors, np.intp)
    seen = None if known is None else _seen(known, space.shape)
    found = space.project(keys)[:, used] if seen is None else _solved(space, keys, used, seen)
    weights = np.zeros((len(keys), space.rank), np.float32)
    weights[:, used] = _hebbian(found, eigenvalues[used]) if rule == "hebbian" else found
    pictures = space.features_of(weights) + space.ground
    targets = (keys if originals is None else originals).reshape(len(keys), -1)
    cosines, rmse = likeness(pictures, targets, seen if originals is None else None)
    return Recalled(weights, pictures.reshape(len(keys), *space.shape), cosines, rmse)


def likeness(
    pictures: Pixels | Floats, targets: Pixels | Floats, seen: Marks | None = None
) -> tuple[Floats, Floats]:
    """Return the (n,) cosines of n pictures with their targets, and the RMSE of each as shown.

    `seen` marks the values of a flattened picture that count; by default, all.
    """
    counted = slice(None) if seen is None else seen
    cosines, rmse = np.empty((2, len(pictures)))
    for at, pair in enumerate(zip(pictures, targets, strict=True)):
        picture, target = (each.ravel()[counted].astype(np.float32) for each in pair)
        cosines[at] = picture @ target / (np.linalg.norm(picture) * np.linalg.norm(target) or 1)
        picture.clip(0, 255, out=picture)
        picture -= target
        rmse[at] = math.sqrt(picture @ picture / len(picture))
    return cosines.clip(-1, 1), rmse


def rounded(pictures: Pixels | Floats) -> Pixels:
    """Return pictures in grey levels as they are shown."""
    values = pictures.clip(0, 255)
    return np.asarray(np.rint(values, out=values) if values.dtype.kind == "f" else values, np.uint8)


def _seen(known: Marks, shape: tuple[int, ...]) -> Marks:
    """Return which values of a flattened face belong to an (H, W) mask's pixels."""
    if known.shape != shape[:2]:
        raise InvalidInputError(
            f"The mask of known pixels has shape {known.shape}, but the faces have {shape[:2]}."
        )
    if not known.any():
        raise InvalidInputError("The mask hides every pixel. Mark those that are known as true.")
    return known.repeat(3) if len(shape) == 3 else known.ravel()


def _solved(space: FaceSpace, keys: Pixels | Floats, used: Indices, seen: Marks) -> Floats:
    """Return the (n, used) weights that fit the seen values best, by least squares."""
    features = np.where(seen, space.features(keys), 0)
    inverse, stretch = _inverse(space, used, seen)
    if stretch < _MOST_FLOAT32_STRETCH:
        moments = (features @ space.eigenvectors.T)[:, used]
    else:
        moments = np.einsum("ij,kj->ik", features, space.eigenvectors, dtype=np.float64)[:, used]
    return np.asarray(moments @ inverse / space.gain)


def _inverse_key(space: FaceSpace, used: Indices, seen: Marks) -> Hashable:
    # A weak reference lets a replaced model go.
    return weakref.ref(space), used.tobytes(), np.packbits(seen).tobytes()


def _bytes_held(found: tuple[Floats, float]) -> int:
    return max(found[0].nbytes, _REMEMBERED_BYTES // 32)  # its key holds a mask too


# An experiment recalls many keys through one mask, and this is nearly all the work of each.
@cached(LRUCache(_REMEMBERED_BYTES, _bytes_held), _inverse_key, threading.Lock())
def _inverse(space: FaceSpace, used: Indices, seen: Marks) -> tuple[Floats, float]:
    """Invert the (used, used) dot products of the eigenvectors' seen values.

    Also returns the most by which that inverse multiplies an error.
    """
    products = np.zeros((len(used), len(used)))
    for left in range(0, space.size, _TILE_WIDTH):
        tile = slice(left, left + _TILE_WIDTH)
        parts = space.eigenvectors[used, tile].compress(seen[tile], axis=1).astype(np.float64)
        products += parts @ parts.T
    values, vectors = np.linalg.eigh(products)
    kept = values > _UNSEEN
    scaled = vectors[:, kept] / np.sqrt(values[kept])
    return scaled @ scaled.T, 1 / values[kept].min(initial=1)


def _hebbian(weights: Floats, eigenvalues: Floats) -> Floats:
    """Apply equation 4, and keep each row's length: A makes a face some n times as bright."""
    scaled = weights * eigenvalues
    before, after = (np.linalg.norm(each, axis=1, keepdims=True) for each in (weights, scaled))
    return np.asarray(scaled * before / np.where(after > 0, after, 1))
