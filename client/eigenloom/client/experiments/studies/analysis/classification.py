"""The statistics of reverse correlation.

They start from each trial's chosen noise, (trials, m), divided by the noise's SD on each
eigenvector. For someone who answers at random, those are independent and standard normal.
"""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from eigenloom.arrays import Floats

CUT_OFF = 1.96

_ALPHA = 0.025  # the tail that CUT_OFF stands for
_REFERENCES = 1999
_SPLITS = 100
_CHUNK = 1024


@dataclass(frozen=True)
class Evidence:
    """Sums of chosen noise. Those of several people add up to the group's."""

    trials: int
    weight: float  # the sum of the trials' weights, which are 1 until scaled
    variance: float  # of the total, by chance: the sum of the squares of those weights
    total: Floats  # (m,)
    references: Floats  # (_REFERENCES, m): the total, had the same trials been answered at random
    halves: Floats  # (_SPLITS, m): the total of a random half of the trials

    @classmethod
    def of(cls, chosen: Floats, random: np.random.Generator) -> "Evidence":
        count = len(chosen)
        references = reduce(
            np.add,
            (
                (2.0 * random.integers(2, size=(_REFERENCES, len(part)), dtype=bool) - 1) @ part
                for part in np.split(chosen, range(_CHUNK, count, _CHUNK))
            ),
        )
        halves = [(random.permutation(count) < count // 2) @ chosen for _ in range(_SPLITS)]
        return cls(count, count, count, chosen.sum(axis=0), references, np.array(halves))

    def __add__(self, other: "Evidence") -> "Evidence":
        return Evidence(
            self.trials + other.trials,
            self.weight + other.weight,
            self.variance + other.variance,
            self.total + other.total,
            self.references + other.references,
            self.halves + other.halves,
        )

    def capped(self, weight: float) -> "Evidence":
        """Return the same trials, weighing no more than `weight` in all."""
        share = min(1, weight / self.weight)
        sums = self.total * share, self.references * share, self.halves * share
        return Evidence(self.trials, self.weight * share, self.variance * share**2, *sums)

    @property
    def infoval(self) -> float | None:
        """The robust z score of the image's norm among random ones (Brinkman et al., 2020)."""
        norms = np.linalg.norm(self.references, axis=1)
        median = np.median(norms)
        spread = 1.4826 * np.median(np.abs(norms - median))
        if self.trials < 4 or spread <= 1e-9 * median:
            return None
        return float((np.linalg.norm(self.total) - median) / spread)

    @property
    def p_value(self) -> float:
        norms = np.linalg.norm(self.references, axis=1)
        as_large = np.sum(norms >= np.linalg.norm(self.total) * (1 - 1e-9))
        return float((1 + as_large) / (1 + len(norms)))

    @property
    def informative(self) -> bool:
        # Norms are skewed, the more so with few eigenvectors: CUT_OFF alone passes too many.
        return (self.infoval or 0) > CUT_OFF and self.p_value <= _ALPHA

    @property
    def split_half(self) -> float | None:
        """The mean correlation, about zero, between the images of two halves of the trials."""
        first, second = self.halves, self.total - self.halves
        lengths = np.linalg.norm(first, axis=1) * np.linalg.norm(second, axis=1)
        return float(np.mean(np.sum(first * second, axis=1) / lengths)) if lengths.all() else None

    @property
    def reliability(self) -> float | None:
        """`split_half` stepped up to all the trials, by the Spearman-Brown formula."""
        half = self.split_half
        return None if half is None else max(2 * half, 0) / (1 + abs(half))

    def template(self, deviations: Floats) -> Floats:
        """Return the (m,) unit direction of the template, given the SDs of the noise.

        With equal SDs it is that of the mean chosen noise. Otherwise that mean is the template
        times the noise's covariance. Dividing by the covariance would swamp the result with the
        sampling error of the small eigenvectors, so each is shrunk by its share of error, taking
        templates to vary as the noise does. The shrinking vanishes as trials are added.
        """
        mean, error = self.total / self.weight, self.variance / self.weight**2
        # The floor is the standard error of the power that chance alone would give.
        power = max(mean @ mean - len(mean) * error, np.sqrt(2 * len(mean)) * error)
        signal = power * deviations**4 / np.sum(deviations**4)
        template = mean / deviations * signal / (signal + error)
        return np.asarray(template / np.linalg.norm(template))
