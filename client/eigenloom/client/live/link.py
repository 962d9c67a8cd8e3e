"""What a client learns about the network from the timing of replies."""

import statistics
from collections import deque

_FRAMES_PER_SECOND = 60
# Smaller replies arrive in one packet, and say nothing about the rate.
_TELLING_BYTES = 1000
_FASTEST = 1_000_000_000


class Link:
    def __init__(self) -> None:
        self.round_trip_s: float | None = None  # the newest
        self.bytes_per_second = 0  # 0 until it is known
        self._quickest_s = float("inf")
        self._rates: deque[float] = deque(maxlen=5)
        self._last_arrival = 0.0
        self._last_bytes = 1

    def pong(self, sent: float, now: float) -> None:
        self.round_trip_s = now - sent
        self._quickest_s = min(self._quickest_s, now - sent)

    def arrived(self, size: int, sent: float | None, held_s: float, now: float) -> None:
        """Note a reply. `sent` is when its request left, if it was the first answer to that."""
        if sent is not None:
            self._quickest_s = min(self._quickest_s, max(now - sent - held_s, 0))
            began = max(sent + held_s + self._quickest_s, self._last_arrival)
            if size >= _TELLING_BYTES:
                self._rates.append(size / max(now - began, size / _FASTEST))
                self.bytes_per_second = int(statistics.median_high(self._rates))
            if size < self.bytes_per_second / 200:
                self.round_trip_s = max(now - sent - held_s, 0)
        self._last_arrival, self._last_bytes = now, size

    @property
    def window(self) -> int:
        """How many frames to keep under way: enough to fill the link, too few to queue in it."""
        if not self.bytes_per_second:
            return 2
        frame_rate = min(_FRAMES_PER_SECOND, self.bytes_per_second / self._last_bytes)
        return 2 + int(self._quickest_s * frame_rate)
