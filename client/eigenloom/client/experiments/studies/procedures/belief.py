"""Where in face space the face in mind lies, given which faces were preferred to which."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.studies.normal import normal_cdf

# A choice is trusted only so far: its noise, as a share of the doubt that it was to settle.
_FALLIBILITY = 0.3
_SWEEPS = 6
_DAMPING = 0.6


class Belief:
    """A normal approximation to the posterior, by expectation propagation (Minka, 2001).

    It starts as the spread of real faces. A face that is chosen over another puts the target on
    its side of the plane midway between them. Every plane is weighed again after each round,
    which finds the target sooner than folding each round in once.
    """

    def __init__(self, deviations: Floats) -> None:
        """Faces are measured from the average, on eigenvectors with these (m,) deviations."""
        self.mean: Floats = np.zeros(len(deviations))
        self.covariance: Floats = np.diag(deviations**2)
        self._prior_precision = np.diag(deviations**-2)
        self._normals: Floats = np.empty((0, len(deviations)))
        # For each plane: its offset, its noise variance, and its site's precision and shift.
        self._planes: Floats = np.empty((4, 0))

    def prefer(self, chosen: Floats, others: Floats) -> None:
        """Learn that the (m,) face `chosen` is nearer to the target than (k, m) `others`."""
        normals = chosen - others
        offsets = np.sum(normals * (chosen + others) / 2, axis=1)
        noise = _FALLIBILITY**2 * self._variances(normals)
        self._normals = np.vstack([self._normals, normals])
        self._planes = np.hstack([self._planes, [offsets, noise, 0 * noise, 0 * noise]])
        for _ in range(_SWEEPS):
            self._sweep()

    def _variances(self, normals: Floats) -> Floats:
        variances: Floats = np.sum(normals @ self.covariance * normals, axis=1)
        return variances

    def _sweep(self) -> None:
        normals, (offsets, noise, precisions, shifts) = self._normals, self._planes
        variances = self._variances(normals)
        # The belief along each normal without that plane's own evidence.
        cavity_variances = 1 / (1 / variances - precisions)
        cavity_means = cavity_variances * (normals @ self.mean / variances - shifts)
        spreads = np.sqrt(cavity_variances + noise)
        z = np.clip((cavity_means - offsets) / spreads, -30, 30)
        hazards = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) / normal_cdf(z)
        means = cavity_means + cavity_variances * hazards / spreads
        variances = cavity_variances - (cavity_variances / spreads) ** 2 * hazards * (z + hazards)
        precisions += _DAMPING * (1 / variances - 1 / cavity_variances - precisions)
        shifts += _DAMPING * (means / variances - cavity_means / cavity_variances - shifts)
        self.covariance = np.linalg.inv(self._prior_precision + normals.T * precisions @ normals)
        self.mean = self.covariance @ (shifts @ normals)
