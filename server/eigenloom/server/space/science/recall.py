"""The paper's memory: what comes back when a face, whole or damaged, is the key."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.space import Space

RULES = ("widrow-hoff", "hebbian")

_TILE_VALUES = 1 << 21
# Eigenvectors are stored as float32, so a direction with less than this share of its energy in
# the known pixels is only their rounding.
_UNSEEN = 1e-10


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
            "The paper's memory is one of pixels, and this model warps them. Use `project`, or a "
            "model trained with --method autoassociator or pca."
        )
    return space


def recall(
    space: Space,
    eigenvalues: Floats,
    keys: Pixels | Floats,
    *,
    eigenvectors: Sequence[int] | None = None,
    rule: str = "widrow-hoff",
    known: NDArray[np.bool_] | None = None,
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
    pictures = (weights * np.float32(space.gain)) @ space.eigenvectors + space.origin
    targets = (keys if originals is None else originals).reshape(len(keys), -1)
    judged = seen if seen is not None and originals is None else slice(None)
    cosines, rmse = likeness(pictures[:, judged], targets[:, judged])
    return Recalled(weights, pictures.reshape(len(keys), *space.shape), cosines, rmse)


def likeness(pictures: Floats, targets: Pixels | Floats) -> tuple[Floats, Floats]:
    """Return the (n,) cosines of (n, d) pictures with their targets, and the errors as shown."""

    def dots(left: Pixels | Floats, right: Pixels | Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", left, right, dtype=np.float64))

    lengths = np.sqrt(dots(pictures, pictures) * dots(targets, targets))
    cosines = dots(pictures, targets) / np.where(lengths > 0, lengths, 1)
    errors = pictures.clip(0, 255) - targets
    return cosines.clip(-1, 1), np.sqrt(dots(errors, errors) / targets.shape[1])


def _seen(known: NDArray[np.bool_], shape: tuple[int, ...]) -> NDArray[np.intp]:
    """Return where the values of an (H, W) mask's pixels lie in a flattened face."""
    if known.shape != shape[:2]:
        raise InvalidInputError(
            f"The mask of known pixels has shape {known.shape}, but the faces have {shape[:2]}."
        )
    if not known.any():
        raise InvalidInputError("The mask hides every pixel. Mark those that are known as true.")
    return np.flatnonzero(np.repeat(known.ravel(), 3 if len(shape) == 3 else 1))


def _solved(
    space: FaceSpace, keys: Pixels | Floats, used: NDArray[np.intp], seen: NDArray[np.intp]
) -> Floats:
    """Return the (n, used) weights that fit the seen values best, by least squares."""
    rows = keys.reshape(len(keys), -1)
    products, moments = np.zeros((len(used), len(used))), np.zeros((len(keys), len(used)))
    for tile in np.array_split(seen, 1 + len(seen) * space.rank // _TILE_VALUES):
        parts = space.eigenvectors.take(tile, axis=1)[used].astype(np.float64)
        products += parts @ parts.T
        moments += np.subtract(rows[:, tile], space.origin[tile], dtype=np.float64) @ parts.T
    return np.asarray(moments @ np.linalg.pinv(products, _UNSEEN, hermitian=True) / space.gain)


def _hebbian(weights: Floats, eigenvalues: Floats) -> Floats:
    """Apply equation 4, and keep each row's length: A makes a face some n times as bright."""
    scaled = weights * eigenvalues
    before, after = (np.linalg.norm(each, axis=1, keepdims=True) for each in (weights, scaled))
    return np.asarray(scaled * before / np.where(after > 0, after, 1))
