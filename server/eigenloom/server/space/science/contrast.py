"""How much detail a picture has, which tells a face from a blank or shaded wall."""

import math
from functools import lru_cache

import numpy as np

from eigenloom.arrays import Floats, Pixels

_SAMPLED_VALUES = 1 << 13
_MOST_SHADING = 2.5  # contrast over its detail; only a face lit from one side comes near this


def contrast(face: Pixels) -> float:
    """Return the standard deviation of a face's values, from an even sample; at least 1.

    Smooth shading counts only so far as there is detail too, so a ramp has no more than a blank.
    """
    step = math.isqrt(face.size // _SAMPLED_VALUES) or 1
    sample = face[::step, ::step]
    shading = _shadings(*sample.shape[:2])
    values = sample.reshape(len(shading), -1).astype(np.float32)
    detail = values - shading @ (shading.T @ values)
    return max(float(min(values.std(), _MOST_SHADING * detail.std())), 1)


@lru_cache(maxsize=8)
def _shadings(height: int, width: int) -> Floats:
    """Return an orthonormal (pixels, 6) basis of the quadratic surfaces."""
    y, x = np.indices((height, width)).reshape(2, -1) / max(height, width)
    return np.asarray(np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y]))[0], "f4")
