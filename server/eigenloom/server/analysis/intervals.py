"""A measurement that is repeated over splits, and how far it moves from one to the next."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Estimate:
    """The mean over the splits, and the interval that holds the middle 95% of them."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: ArrayLike) -> "Estimate":
        array = np.asarray(values, np.float64)
        return cls(float(array.mean()), *map(float, np.percentile(array, [2.5, 97.5])))

    def __format__(self, spec: str) -> str:
        """Write `72% (61% to 80%)`, or only the mean where the ends look the same."""
        mean, low, high = (f"{each:{spec}}".replace("-", "−") for each in vars(self).values())
        return mean if low == high else f"{mean} ({low} to {high})"


def estimates(values: ArrayLike) -> list[Estimate]:
    """Return an estimate for each column of (splits, k) values."""
    return [Estimate.of(column) for column in np.transpose(values)]
