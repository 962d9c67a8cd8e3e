"""The parts of an aligned face, by the names that people give them."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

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
        box = np.multiply(PARTS[part], [width, height] * 2)
        left, top, right, bottom = np.rint(box).astype(int)
        known[top:bottom, left:right] = False
    return known
