"""Signal detection: how well a score tells one kind of face from another."""

import numpy as np

from eigenloom.arrays import Floats


def d_prime(signal: Floats, noise: Floats) -> float:
    """Return the difference of two sets of scores' means, in their pooled standard deviations."""
    spread = np.sqrt((signal.var(ddof=1) + noise.var(ddof=1)) / 2)
    return float((signal.mean() - noise.mean()) / spread)


def roc_area(signal: Floats, noise: Floats) -> float:
    """Return the chance that a signal outscores a noise. A tie counts half."""
    return float(np.sign(signal[:, None] - noise).mean() + 1) / 2


def hit_rates(signal: Floats, noise: Floats, false_alarms: Floats) -> Floats:
    """Return the ROC curve: the best share of hits within each of (k,) shares of false alarms."""
    bars = np.append(np.sort(noise)[::-1], -np.inf)
    allowed = (false_alarms * len(noise) + 1e-9).astype(np.intp)
    return np.asarray((signal[:, None] > bars[allowed]).mean(axis=0))
