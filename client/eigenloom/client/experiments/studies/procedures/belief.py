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
        """Refit the factor to the belief along the normal, and return the change in its terms."""
        # The belief without this plane's factor, and then with the plane itself.
        old_precision, old_shift = 1.0 / variance, mean / variance
        cavity_variance = 1.0 / (old_precision - self.precision)
        cavity_mean = cavity_variance * (old_shift - self.shift)
        spread = math.sqrt(cavity_variance + self.noise)
        if (z := (cavity_mean - self.offset) / spread) < -30.0:
            z = -30.0
        hazard = _ROOT_TWO_OVER_PI * math.exp(-z * z / 2.0) / math.erfc(-z / _ROOT_TWO)
        new_mean = cavity_mean + cavity_variance * hazard / spread
        new_variance = cavity_variance - (cavity_variance / spread) ** 2.0 * hazard * (z + hazard)
        precision, shift = 1.0 / new_variance - old_precision, new_mean / new_variance - old_shift
        self.precision += precision
        self.shift += shift
        return precision, shift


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
        due = new + self._planes[-_RECENT:]
        for first in range(0, len(due), _BLOCK):
            self._weigh(due[first : first + _BLOCK])

    def _weigh(self, planes: list[_Plane]) -> None:
        """Work along these planes' normals alone, and then carry the result to the whole belief."""
        normals = np.array([plane.normal for plane in planes])
        pulls = normals @ self.covariance
        means, covariance = normals @ self.mean, pulls @ normals.T
        # A row is the belief along one normal: its covariance with each normal, and last its mean.
        rows = np.column_stack([covariance, means])
        step = np.empty((1, len(planes) + 1))
        changes: list[float] = []
        # One at a time: planes that lie nearly parallel overshoot if they are weighed together.
        for at, (plane, pull) in enumerate(zip(planes, rows[:, :-1, None], strict=True)):
            mean, variance = rows.item(at, -1), rows.item(at, at)
            precision, shift = plane.weigh(mean, variance)
            changes += precision, shift
            narrowing = 1.0 + precision * variance
            np.multiply(rows[at], -precision / narrowing, step[0])
            step[0, -1] = (shift - precision * mean) / narrowing
            rows += pull.dot(step)
        precisions, shifts = np.array(changes).reshape(-1, 2).T
        gain = pulls.T @ np.linalg.inv(np.eye(len(planes)) + precisions[:, None] * covariance)
        self.mean = self.mean + gain @ (shifts - precisions * means)
        self.covariance -= (gain * precisions) @ pulls
