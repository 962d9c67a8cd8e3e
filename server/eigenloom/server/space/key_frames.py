"""Where a line that warps the face needs key frames, so that cross-fades draw the rest."""

import math

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.space import Space

# How far any landmark may move between two keys. Their cross-fade is then within about 1 dB of a
# JPEG of the true picture.
_PIXELS = 3.5
_MOST_KEYS = 64


def key_positions(space: Space, start: Floats, end: Floats, position: float) -> list[float]:
    """Return positions that cover the line, nearest to `position` first; none if too many."""
    first, last = space.landmarks(start), space.landmarks(end)
    assert first is not None
    assert last is not None
    # Even a faint warp needs a key at each end and one between, as the texture may change too.
    density = max(float(np.hypot(*(last - first).T).max()) / _PIXELS, 2)
    if not density * (max(position, 1) - min(position, 0)) < _MOST_KEYS:
        return []
    positions = [position]
    for edge, distance in ((0, position), (1, 1 - position)):
        steps = math.ceil(density * max(distance, 0))
        positions += np.linspace(position, edge, steps + 1)[1:].tolist()
    return sorted(positions, key=lambda at: abs(at - position))
