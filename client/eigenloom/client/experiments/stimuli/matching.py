"""Mean luminance and RMS contrast, in grey levels: measuring them, and meeting a target."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError

TOLERANCE = 0.5  # grey levels
MOST_CLIPPED = 0.1  # past this the numbers could still be met, but no longer by a face

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # Rec. 601, as in Pillow and MATLAB
_CLOSE_ENOUGH = 0.05
_ROUNDS = 12


@dataclass(frozen=True)
class Levelling:
    """A straight line from old values to new, the same for red, green and blue."""

    gain: float = 1.0
    offset: float = 0.0

    @property
    def is_neutral(self) -> bool:
        return self.gain == 1 and self.offset == 0

    def applied(self, values: NDArray[Any]) -> Floats:
        """Return new values between black and white, not yet rounded."""
        levelled = self._unclipped(values)
        return levelled.clip(0, 255, out=levelled)

    def clipped(self, values: NDArray[Any]) -> float:
        """Return the share of the values that it takes past black or white."""
        levelled = self._unclipped(values)
        return int(np.count_nonzero((levelled < -0.5) | (levelled > 255.5))) / values.size

    def _unclipped(self, values: NDArray[Any]) -> Floats:
        levelled = values.astype(np.float32)
        levelled *= np.float32(self.gain)
        levelled += np.float32(self.offset)
        return levelled


@dataclass(frozen=True)
class Achieved:
    """Measured on the rounded picture, where the mask is wholly open."""

    luminance: float
    contrast: float
    clipped: float  # the share of those values that matching took past black or white
    levelling: Levelling


def level(
    pixels: NDArray[Any], luminance: float | None, contrast: float | None, *, strict: bool = True
) -> Levelling:
    """Return what gives (n,) or (n, 3) pixels this luminance and contrast, once they are rounded.

    What is None stays as it is. Unless `strict`, the nearest is returned in place of an error.
    """
    if luminance is None and contrast is None:
        return Levelling()
    values, counts = pixels, None
    if pixels.ndim == 1 and pixels.dtype == np.uint8:  # 256 levels stand for all the pixels
        values, counts = np.arange(256), np.bincount(pixels, minlength=256)
    mean, deviation = moments(values, counts)
    if contrast and deviation < 1e-3:
        if not strict:
            return level(pixels, luminance, None, strict=False)
        raise InvalidInputError(
            f"The picture is blank, so no gain gives it a contrast of {contrast:g}."
        )
    centre = wanted = mean if luminance is None else luminance
    gain = 1.0 if contrast is None else contrast / max(deviation, 1e-3)
    tried = []
    # Clipping and rounding move both measures, so aim again by what each try missed.
    for _ in range(_ROUNDS):
        levelling = Levelling(gain, centre - gain * mean)
        got = moments(np.rint(levelling.applied(values)), counts)
        miss = max(abs(got[0] - wanted), 0 if contrast is None else abs(got[1] - contrast))
        tried.append((miss, got, levelling))
        if miss <= _CLOSE_ENOUGH:
            break
        centre += wanted - got[0]
        if contrast:
            gain *= min(2, contrast / max(got[1], 1e-3))
    miss, got, levelling = min(tried, key=lambda attempt: attempt[0])
    if not strict:
        return levelling
    clipped = levelling.clipped(pixels)
    asked = f"Luminance {wanted:.4g}" + ("" if contrast is None else f" with contrast {contrast:g}")
    if clipped > MOST_CLIPPED:
        clipped = math.ceil(clipped * 1000) / 1000  # upward, so that it never reads as the limit
        raise InvalidInputError(
            f"{asked} would take {clipped:.1%} of the face past black or white, and the limit is "
            f"{MOST_CLIPPED:.0%}. Ask for less contrast, or a luminance nearer 128."
        )
    if miss > TOLERANCE:
        raise InvalidInputError(
            f"{asked} cannot be met within {TOLERANCE} in whole grey levels: the nearest is "
            f"{got[0]:.2f} with {got[1]:.2f}. Ask for those, or for a luminance nearer 128."
        )
    return levelling


def moments(values: NDArray[Any], counts: NDArray[Any] | None = None) -> tuple[float, float]:
    """Return the mean and SD of the grey levels of (n,) or (n, 3) values, each `counts` times."""
    # einsum, unlike BLAS, starts no threads and sums alike on every machine.
    grey = (values if values.ndim == 1 else np.einsum("nc,c", values, _LUMA)).astype(float)
    weighted, total = (grey, len(grey)) if counts is None else (grey * counts, counts.sum())
    mean = weighted.sum() / total
    return float(mean), float(max(np.einsum("n,n", weighted, grey) / total - mean**2, 0) ** 0.5)
