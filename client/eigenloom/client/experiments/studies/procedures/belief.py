"""Where in face space the face in mind lies, given which faces were preferred to which."""

import math
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats

# A choice is trusted only so far: its noise, as a share of the doubt that it was to settle.
_FALLIBILITY = 0.3
# Nobody sees a difference finer than this, in SD. Without it, doubt would shrink to nothing.
_FINEST = 0.1
# Older planes than these have settled, and weighing them again would only slow each round.
_RECENT = 160


@dataclass
class _Plane:
    """The evidence that normal @ target > offset, and the normal factor that stands for it."""

    normal: Floats
    offset: float
    noise: float  # a variance
    precision: float = 0.0
    shift: float = 0.0  # the factor's mean times its precision


class Belief:
    """A normal approximation to the posterior, by expectation propagation (Minka, 2001).

    It starts as the spread of real faces. A face that is chosen over another puts the target on
    its side of the plane midway between them. The planes are weighed again after each round,
    which finds the target sooner than folding each round in once.
    """

    def __init__(self, deviations: Floats) -> None:
        """Faces are measured from the average, on eigenvectors with these (m,) deviations."""
        self.mean: Floats = np.zeros(len(deviations))
        self.covariance: Floats = np.diag(deviations**2)
        self._finest = _FINEST**2 * self.covariance
        self._planes: list[_Plane] = []

    def prefer(self, chosen: Floats, others: Floats) -> None:
        """Learn that the (m,) face `chosen` is nearer to the target than (k, m) `others`."""
        noise = _FALLIBILITY**2 * (self.covariance + self._finest)
        new = [
            _Plane(normal, float(normal @ (chosen - normal / 2)), float(normal @ noise @ normal))
            for normal in chosen - others
            if normal.any()
        ]
        self._planes += new
        # One at a time: planes that lie nearly parallel overshoot if they are weighed together.
        for plane in new + self._planes[-_RECENT:]:
            self._weigh(plane)

    def _weigh(self, plane: _Plane) -> None:
        pull = self.covariance @ plane.normal
        mean, variance = float(plane.normal @ self.mean), float(plane.normal @ pull)
        # Along the normal: the belief without this plane's factor, and then with the plane itself.
        cavity_variance = 1 / (1 / variance - plane.precision)
        cavity_mean = cavity_variance * (mean / variance - plane.shift)
        spread = math.sqrt(cavity_variance + plane.noise)
        z = max((cavity_mean - plane.offset) / spread, -30)
        hazard = math.sqrt(2 / math.pi) * math.exp(-z * z / 2) / math.erfc(-z / math.sqrt(2))
        new_mean = cavity_mean + cavity_variance * hazard / spread
        new_variance = cavity_variance - (cavity_variance / spread) ** 2 * hazard * (z + hazard)
        plane.precision = 1 / new_variance - 1 / cavity_variance
        plane.shift = new_mean / new_variance - cavity_mean / cavity_variance
        self.mean = self.mean + pull * ((new_mean - mean) / variance)
        self.covariance += np.outer(pull * ((new_variance - variance) / variance**2), pull)
