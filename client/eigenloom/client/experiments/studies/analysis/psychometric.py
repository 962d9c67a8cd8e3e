"""Fitting a cumulative normal, with lapses, to yes-or-no answers at several levels."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from eigenloom.arrays import Floats

QUARTILE = NormalDist().inv_cdf(0.75)  # in SD

# The share of answers at each end that ignore the face. Without it, one slip flattens the curve.
_LAPSES = np.array([0.001, 0.01, 0.02, 0.04, 0.06])
_LAPSE_PRIOR = np.exp(-_LAPSES / 0.02)
_GRID = 81
_Z = np.linspace(-8, 8, 3201)
_CDF = np.array([NormalDist().cdf(z) for z in _Z.tolist()])
_LOG_SHARES = np.log(_LAPSES[:, None] + np.outer(1 - 2 * _LAPSES, _CDF))  # (lapses, z)
_EVIDENCE = 4.6  # in log likelihood over a flat line: a chi-square of 2 degrees at p = 0.01


class Estimate(NamedTuple):
    value: float
    low: float  # the ends of the 95% credible interval
    high: float


@dataclass(frozen=True)
class Psychometric:
    pse: Estimate  # the level at which both answers are as likely
    jnd: Estimate  # half the way from 25% to 75%, lapses aside
    lapse: float
    problem: str  # why the answers do not support a PSE and a JND, or empty

    def share(self, levels: Floats) -> Floats:
        z = (levels - self.pse.value) * QUARTILE / self.jnd.value
        return np.asarray(self.lapse + (1 - 2 * self.lapse) * np.interp(z, _Z, _CDF))


class Tally(NamedTuple):
    levels: Floats  # distinct, rising
    trials: Floats
    yeses: Floats

    @classmethod
    def of(cls, levels: Floats, answers: Floats) -> "Tally":
        distinct, at = np.unique(np.round(levels, 6), return_inverse=True)
        return cls(distinct, np.bincount(at).astype(float), np.bincount(at, answers).astype(float))


def fit_psychometric(tally: Tally, span: tuple[float, float]) -> Psychometric:
    """Return posterior medians, from priors that are flat in the PSE and in the log of the SD."""
    width = span[1] - span[0]
    pses: Floats = np.linspace(span[0] - width / 2, span[1] + width / 2, _GRID)
    log_sds: Floats = np.linspace(np.log(width / 1000), np.log(2 * width), _GRID)
    for last in (False, False, True):
        likelihood = _log_likelihood(tally, pses, log_sds)
        posterior = np.exp(likelihood - likelihood.max()) * _LAPSE_PRIOR
        posterior /= posterior.sum()
        over_pses, over_sds = posterior.sum(axis=(1, 2)), posterior.sum(axis=(0, 2))
        if not last:
            pses, log_sds = _closer(pses, over_pses), _closer(log_sds, over_sds)
    pse = Estimate(*_quantiles(pses, over_pses).tolist())
    jnd = Estimate(*(QUARTILE * np.exp(_quantiles(log_sds, over_sds))).tolist())
    share = np.clip(tally.yeses.sum() / tally.trials.sum(), 1e-9, 1 - 1e-9)
    flat = tally.yeses.sum() * np.log(share) + np.sum(tally.trials - tally.yeses) * np.log1p(-share)
    problem = ""
    if likelihood.max() - flat < _EVIDENCE:
        problem = "the second label does not grow likelier with the level"
    elif not span[0] < pse.value < span[1]:
        problem = "the PSE lies outside the levels"
    return Psychometric(pse, jnd, float(posterior.sum(axis=(0, 1)) @ _LAPSES), problem)


def _log_likelihood(tally: Tally, pses: Floats, log_sds: Floats) -> Floats:
    """Return it for each (PSE, SD, lapse)."""
    z = (tally.levels - pses[:, None, None]) / np.exp(log_sds)[:, None]
    nearest = np.rint((z.clip(_Z[0], _Z[-1]) - _Z[0]) / (_Z[1] - _Z[0])).astype(np.intp)
    noes = tally.trials - tally.yeses
    # The curve is symmetrical, so the chance of a no is the table read backward.
    sums = [logs[nearest] @ tally.yeses + logs[::-1][nearest] @ noes for logs in _LOG_SHARES]
    return np.stack(sums, axis=2)


def _closer(grid: Floats, mass: Floats) -> Floats:
    """Return a finer grid over the part that holds the mass."""
    held = np.flatnonzero(mass > 1e-6 * mass.max())
    return np.linspace(grid[max(held[0] - 1, 0)], grid[min(held[-1] + 1, _GRID - 1)], _GRID)


def _quantiles(grid: Floats, mass: Floats) -> Floats:
    return np.interp([0.5, 0.025, 0.975], np.cumsum(mass) - mass / 2, grid)
