"""The key frames of a sweep that is not linear, and the cross-fades between them."""

from bisect import bisect_left, insort
from collections.abc import Callable
from operator import itemgetter

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.integers import DamagedFrameError
from eigenloom.wire.weights import Line

_MOST_KEYS = 256
_POSITION = itemgetter(0)


class Keys:
    def __init__(self, line: Line, request_id: int) -> None:
        self.line = line
        self.request_id = request_id
        self.cut_short = False  # by a later request
        self._span = (0.0, 0.0)
        self._frames: list[tuple[float, Pixels, float]] = []  # by position

    def add(self, key: pb.Key, picture: Pixels, clipped: float) -> None:
        if len(self._frames) >= _MOST_KEYS:
            raise DamagedFrameError("its key frames never end")
        self._span = key.low, key.high
        insort(self._frames, (key.position, picture, clipped), key=_POSITION)

    @property
    def more_to_come(self) -> bool:
        return not self.cut_short and self._held != self._span

    def covers(self, position: float) -> bool:
        """Will the keys draw this position, now or once the rest have come?"""
        low, high = self._held if self.cut_short else self._span
        return low <= position <= high

    def picture_at(self, position: float) -> Callable[[], tuple[Pixels, float]]:
        """Return what makes the picture and its clipped share: the last key's, past the last."""
        after = min(bisect_left(self._frames, position, key=_POSITION), len(self._frames) - 1)
        low, first, _ = self._frames[max(after - 1, 0)]
        high, second, clipped = self._frames[after]
        share = round(256 * min((position - low) / (high - low), 1)) if high > low else 256

        def cross_fade() -> tuple[Pixels, float]:
            mixed = np.multiply(first, np.uint16(256 - share), dtype=np.uint16)
            mixed += np.multiply(second, np.uint16(share), dtype=np.uint16)
            mixed += 128
            mixed >>= 8
            return mixed.astype(np.uint8), clipped

        return cross_fade

    @property
    def _held(self) -> tuple[float, float]:
        return self._frames[0][0], self._frames[-1][0]
