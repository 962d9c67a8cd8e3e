"""Damaged keys for the paper's memory: faces with noise added, or with parts hidden."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError

PARTS = {
    "eyes": (0.0, 0.36, 1.0, 0.54),
    "mouth": (0.0, 0.64, 1.0, 0.84),
    "top": (0.0, 0.0, 1.0, 0.5),
    "bottom": (0.0, 0.5, 1.0, 1.0),
    "left": (0.0, 0.0, 0.5, 1.0),
    "right": (0.5, 0.0, 1.0, 1.0),
}
"""Left, top, right and bottom, as shares of the picture. The bands suit the standard framing."""


def known_without(shape: tuple[int, ...], parts: str | Iterable[str]) -> NDArray[np.bool_]:
    """Return the (H, W) mask of the pixels that are left when some of `PARTS` are hidden."""
    height, width = shape[:2]
    known = np.ones((height, width), np.bool_)
    for part in [parts] if isinstance(parts, str) else parts:
        if part not in PARTS:
            raise InvalidInputError(f"There is no part {part!r}. Hide {', '.join(PARTS)}.")
        left, top, right, bottom = np.rint(np.multiply(PARTS[part], [width, height] * 2)).astype(
            int
        )
        known[top:bottom, left:right] = False
    return known


def damaged(
    face: Pixels, *, known: NDArray[np.bool_] | None = None, noise: float = 0, seed: int = 0
) -> Pixels:
    """Return a face with normal noise of an SD in grey levels, and black where it is not known."""
    if not 0 <= noise < math.inf or seed < 0:
        raise InvalidInputError(f"The noise is {noise:g} and its seed {seed}. Give 0 or more.")
    values = face + np.random.default_rng(seed).normal(0, noise, face.shape)
    key: Pixels = np.rint(values).clip(0, 255).astype(np.uint8)
    if known is not None:
        key[~known] = 0
    return key
