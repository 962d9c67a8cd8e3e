"""Encoded slopes, shared by all clients: a slider's is the same whoever drags it."""

import math
import threading
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache

from eigenloom.arrays import Floats
from eigenloom.server.space.model import FaceModel
from eigenloom.wire import spectrum
from eigenloom.wire.frames import Slope

BLEND_ERROR = 2.0
"""The root-mean-square error, in grey levels, of a blend at the far end of its reach: 42 dB."""

_CACHE_BYTES = 256 << 20
# Distances are rounded up to a power of this, so that drags of like length share a slope.
_DISTANCE_RATIO = 2**0.25


@dataclass(frozen=True, eq=False)
class Stride:
    """What moving some distance in some direction adds to the picture."""

    distance: float  # in weight space
    slope: Slope
    peak: float  # the largest change to any value


class Slopes:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._cache: LRUCache[tuple[str, bytes, int], Stride] = LRUCache(
            _CACHE_BYTES, lambda stride: min(4 * math.prod(stride.slope.shape) + 4096, _CACHE_BYTES)
        )

    def get(self, model: FaceModel, at: Floats, heading: Floats, distance: float) -> Stride:
        """Return the slope from `at` along the unit vector `heading`, for at least `distance`."""
        heading = heading.astype(np.float32)
        power = math.ceil(math.log(distance, _DISTANCE_RATIO))
        key = (model.hash, heading.tobytes() + at[model.space.warping].tobytes(), power)
        with self._lock:
            stride = self._cache.get(key)
        if stride is None:
            distance = _DISTANCE_RATIO**power
            change = model.space.change(heading * np.float32(distance), at)
            slope = Slope(spectrum.encode(change, BLEND_ERROR), change.shape)
            stride = Stride(distance, slope, float(max(change.max(), -change.min())))
            with self._lock:
                self._cache[key] = stride
        return stride
