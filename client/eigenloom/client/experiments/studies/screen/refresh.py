"""Finding out whether flips really wait for the display's refresh. Asking for it proves nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats

_WARM_UP, _FLIPS = 8, 40
_PERIODS_S = (1 / 520, 1 / 23)
# SDL imitates a refresh that it cannot get with a timer of whole milliseconds. At these periods
# a real display keeps the same time.
_REAL_WHOLE_MS = (2, 4, 5, 10, 20)


@dataclass(frozen=True)
class Refresh:
    synchronised: bool | None  # None where it cannot be told
    period_ms: float  # between flips
    jitter_ms: float
    reason: str


def measure_refresh(flip: Callable[[], float], wait: Callable[[float], None]) -> Refresh:
    """Time some flips. `flip` returns when it was done, and `wait` passes time, both in seconds."""
    times = np.array([flip() for _ in range(_WARM_UP + _FLIPS + 1)])[_WARM_UP:]
    intervals = np.diff(times)
    period = float(np.median(intervals))
    steady = _steady(intervals, period)
    if steady.any():
        period = float(np.mean(intervals[steady]))

    def verdict(synchronised: bool | None, reason: str) -> Refresh:
        return Refresh(
            synchronised, round(period * 1e3, 3), round(intervals.std() * 1e3, 3), reason
        )

    if not _PERIODS_S[0] <= period <= _PERIODS_S[1] or steady.mean() < 0.85:
        return verdict(False, "flips do not keep the pace of a display")
    # A flip that is merely slow is put off by work done before it. One that waits is not.
    times_after_work = [flip()]
    for _ in range(_FLIPS // 2):
        wait(0.4 * period)
        times_after_work.append(flip())
    if _steady(np.diff(times_after_work), period).mean() < 0.75:
        return verdict(False, "flips are slow, but do not wait for the display")
    whole_ms = round(period * 1e3)
    if abs(period * 1e3 - whole_ms) < 0.005 * whole_ms:
        if whole_ms in _REAL_WHOLE_MS:
            return verdict(None, "at this rate a display cannot be told from a timer")
        return verdict(False, "flips wait for a timer, not for the display")
    return verdict(True, "flips wait for the display")


def _steady(intervals: Floats, period: float) -> np.typing.NDArray[np.bool_]:
    return np.asarray(np.abs(intervals - period) < 0.2 * period)
