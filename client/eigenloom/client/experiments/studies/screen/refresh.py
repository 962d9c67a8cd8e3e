"""Finding out whether flips really wait for the display's refresh. Asking for it proves nothing."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats

_WARM_UP, _FLIPS = 8, 32
_IN_STEP = 0.8  # as from a jitter of a tenth of the period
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
    plain = np.array([flip() for _ in range(_WARM_UP + _FLIPS)])[_WARM_UP:]
    intervals = np.diff(plain)
    period = float(np.median(intervals))

    def verdict(synchronised: bool | None, reason: str) -> Refresh:
        jitter_ms = round(float(intervals.std()) * 1e3, 3)
        return Refresh(synchronised, round(period * 1e3, 3), jitter_ms, reason)

    if not _PERIODS_S[0] <= period <= _PERIODS_S[1] or _beat(plain, period)[1] < _IN_STEP:
        return verdict(False, "flips do not keep the pace of a display")
    # A flip that is merely slow is put off by work done before it. One that waits is not.
    times = plain.tolist()
    for share in np.linspace(0.2, 0.5, _FLIPS):
        wait(share * period)
        times.append(flip())
    beat, in_step = _beat(np.array(times), period)
    if in_step < _IN_STEP:
        return verdict(False, "flips are slow, but do not wait for the display")
    period, whole_ms = beat, round(beat * 1e3)
    if abs(period * 1e3 - whole_ms) < 0.005 * whole_ms:
        if whole_ms in _REAL_WHOLE_MS:
            return verdict(None, "at this rate a display cannot be told from a timer")
        return verdict(False, "flips wait for a timer, not for the display")
    return verdict(True, "flips wait for the display")


def _beat(times: Floats, near: float) -> tuple[float, float]:
    """Return the period that the times keep best, and how well: from 0, to 1 for exactly.

    Unlike the intervals between flips, this is not misled by one that is late or missed.
    """
    periods = near * np.linspace(0.9, 1.1, 2001)
    strengths = np.abs(np.exp(2j * np.pi * times / periods[:, None]).mean(axis=1))
    return float(periods[strengths.argmax()]), float(strengths.max())
