"""The normal distribution's cumulative function, which NumPy lacks."""

import math

import numpy as np

from eigenloom.arrays import Floats

QUARTILE = 0.6744897501960817  # in SD

_erfc = np.frompyfunc(math.erfc, 1, 1)


def normal_cdf(z: Floats) -> Floats:
    return np.asarray(_erfc(-z / math.sqrt(2)) / 2, float)
