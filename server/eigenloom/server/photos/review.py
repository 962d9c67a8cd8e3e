"""What a person should look at before trusting a set of faces: duplicates and outliers."""

import hashlib
from collections import defaultdict

import numpy as np
from PIL import Image

from eigenloom.arrays import Floats, Pixels

_MINIATURE = (16, 24)
_OUTLIER_DEVIATIONS = 3.5
_LEAST_SPREAD = 0.05  # of correlations; a very uniform set's small differences are no fault
_FEWEST_TO_JUDGE = 5
_BLOCK = 4096


def find_duplicates(faces: Pixels) -> list[list[int]]:
    """Return the indices of each group of identical (n, H, W[, 3]) faces."""
    groups = defaultdict(list)
    for index, face in enumerate(faces):
        groups[hashlib.sha256(np.ascontiguousarray(face).data).digest()].append(index)
    return [group for group in groups.values() if len(group) > 1]


def find_outliers(faces: Pixels) -> list[int]:
    """Return the indices of the (n, H, W[, 3]) faces that are far less typical than the rest.

    A face is typical as far as its miniature correlates with the median one.
    """
    if len(faces) < _FEWEST_TO_JUDGE:
        return []
    miniatures = np.empty((len(faces), _MINIATURE[0] * _MINIATURE[1]), np.uint8)
    for miniature, face in zip(miniatures, faces, strict=True):
        small = Image.fromarray(face).resize(_MINIATURE, Image.Resampling.BOX)
        miniature[:] = np.asarray(small.convert("L")).ravel()
    typical = _standardised(np.median(miniatures, axis=0, keepdims=True))[0]
    blocks = np.split(miniatures, range(_BLOCK, len(faces), _BLOCK))
    likeness = np.concatenate([_standardised(block) @ typical for block in blocks])
    shortfall = np.median(likeness) - likeness
    spread = max(1.4826 * float(np.median(abs(shortfall))), _LEAST_SPREAD)  # a robust SD
    return [int(index) for index in np.flatnonzero(shortfall > _OUTLIER_DEVIATIONS * spread)]


def _standardised(rows: Pixels) -> Floats:
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.linalg.norm(centred, axis=1, keepdims=True).clip(1e-9))
