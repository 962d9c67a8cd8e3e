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
_BLOCK = 24  # planes that are weighed between two updates of the whole belief
_ROOT_TWO, _ROOT_TWO_OVER_PI = math.sqrt(2), math.sqrt(2 / math.pi)


@dataclass(slots=True)
class _Plane:
    """The evidence that normal @ target > offset, and the normal factor that stands for it."""

    normal: Floats
    offset: float
    noise: float  # a variance
    precision: float = 0.0
    shift: float = 0.0  # the factor's mean times its precision

    def weigh(self, mean: float, variance: float) -> tuple[float, float]:
        """Refit the factor to the belief along the normal, and return what that adds to each."""
        # The belief without this plane's factor, and then with the plane itself.
        cavity_precision = 1.0 / variance - self.precision
        cavity_shift = mean / variance - self.shift
        cavity_mean, cavity_variance = cavity_shift / cavity_precision, 1.0 / cavity_precision
        spread = math.sqrt(cavity_variance + self.noise)
        z = (cavity_mean - self.offset) / spread
        if z < -30.0:
            z = -30.0
        hazard = _ROOT_TWO_OVER_PI * math.exp(-0.5 * z * z) / math.erfc(-z / _ROOT_TWO)
        reach = cavity_variance / spread
        new_mean = cavity_mean + reach * hazard
        new_variance = cavity_variance - reach * reach * hazard * (z + hazard)
        self.precision = 1.0 / new_variance - cavity_precision
        self.shift = new_mean / new_variance - cavity_shift
        return new_mean - mean, new_variance - variance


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
        self._finest = (_FINEST * deviations) ** 2
        self._planes: list[_Plane] = []

    def prefer(self, chosen: Floats, others: Floats) -> None:
        """Learn that the (m,) face `chosen` is nearer to the target than (k, m) `others`."""
        normals = chosen - others
        normals = normals[normals.any(axis=1)]
        offsets = np.sum(normals * (chosen - normals / 2), axis=1)
        doubts = np.sum(normals @ self.covariance * normals, axis=1) + normals**2 @ self._finest
        new = list(map(_Plane, normals, offsets.tolist(), (_FALLIBILITY**2 * doubts).tolist()))
        self._planes += new
        due = new + self._planes[-_RECENT:]
        for first in range(0, len(due), _BLOCK):
            self._weigh(due[first : first + _BLOCK])

    def _weigh(self, planes: list[_Plane]) -> None:
        """Weigh each plane after those before it, and then carry the result to the whole belief."""
        count = len(planes)
        normals = np.array([plane.normal for plane in planes])
        pulls = normals @ self.covariance
        # A row is what the belief holds along a normal: its covariance with each normal, then
        # with each eigenvector, and last its mean.
        rows = np.column_stack([pulls @ normals.T, pulls, normals @ self.mean])
        # Weighing plane i adds changes[i] to any row, times the covariance of the two.
        changes = np.zeros_like(rows)
        # One at a time: planes that lie nearly parallel overshoot if they are weighed together.
        for at, (plane, row, column, change) in enumerate(
            zip(planes, rows, rows.T, changes, strict=False)
        ):
            row += column.dot(changes)
            variance = row.item(at)
            moved, widened = plane.weigh(row.item(-1), variance)
            np.multiply(row, widened / (variance * variance), change)
            change[-1] = moved / variance
        pulls = rows[:, count:-1].T
        self.mean = self.mean + pulls @ changes[:, -1]
        self.covariance += pulls @ changes[:, count:-1]
