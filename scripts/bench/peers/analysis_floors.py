"""What LAPACK and BLAS alone take for the algebra of each analysis, on random matrices."""

from functools import cache

import numpy as np
from scipy.linalg import solve_triangular

from scripts.bench.floors import best_s

_LABELS, _PENALTIES, _FOLDS = 200, 6, 10  # an axis's defaults
_MOST_VALUES = 1 << 23  # a larger product is timed in part, and scaled


def _random(*shape, dtype=np.float64):
    return np.random.default_rng(0).random(shape, dtype)


@cache
def product_s(rows, inner, columns, dtype=np.float64):
    part = min(columns, max(_MOST_VALUES // inner, 1))
    left, right = _random(rows, inner, dtype=dtype), _random(inner, part, dtype=dtype)
    return best_s(lambda: left @ right, 3) * columns / part


@cache
def gram_s(rows, width, dtype=np.float64):
    part = min(width, _MOST_VALUES // rows)
    values = _random(rows, part, dtype=dtype)
    return best_s(lambda: values @ values.T, 3) * width / part


@cache
def eigh_s(side):
    matrix = np.cov(_random(side, 2 * side))
    return best_s(lambda: np.linalg.eigh(matrix), 2)


def refit_s(learned, count):
    """The eigenvectors of some faces' Gram matrix, and every face's weights on them."""
    return eigh_s(learned) + product_s(count, learned, learned)


def mask_s(rank, known):
    """The normal equations of the known pixels, in float64, and their inverse."""
    matrix = np.cov(_random(rank, 2 * rank))
    return gram_s(rank, known) + best_s(lambda: np.linalg.inv(matrix), 3)


def axis_s(count, rank):
    """For each fold, one decomposition, and one product with all the labels for each penalty."""
    count = min(count, 3000)
    learned = count * (_FOLDS - 1) // _FOLDS
    side, longer = sorted((learned, min(rank, 1000)))
    fold_s = gram_s(side, longer) + eigh_s(side)
    fold_s += (_PENALTIES + 1) * product_s(learned, side, _LABELS)
    return fold_s * _FOLDS * min(max(600 // count, 1), 5)


def curve_s(faces, passes, points):
    """A triangular solve and a product for each pass, and the eigenvalues at each point."""
    matrix = _random(faces, faces) / faces
    pass_s = best_s(lambda: solve_triangular(matrix, matrix, unit_diagonal=True) @ matrix, 20)
    return passes * pass_s + points * best_s(lambda: np.linalg.eigvals(matrix), 3)


def calibration_s(count, size):
    """The Gram matrix of the sample, and five refits; from 200 faces, five more with half."""
    count = min(count, 500, max((1 << 26) // size, 20))
    halves_s = refit_s(count * 2 // 5, count) if count >= 200 else 0
    return gram_s(count, size, np.float32) + 5 * (refit_s(count * 4 // 5, count) + halves_s)


def report_s(count, size, labels):
    """The Gram matrix, 40 splits of three kinds, the labels' axes and the whole set's pictures.

    Ten splits each also have a learning curve, 120 recalls, and a model that judges 48 pictures.
    """
    single, third = np.float32, count // 3
    fits_s = 40 * (2 * refit_s(2 * third, count) + refit_s(count // 2, count))
    whole_s = gram_s(count, size, single) + product_s(count, count, size, single)
    slow_s = curve_s(50, 1000, 44) + product_s(120, 2 * third, size, single)
    slow_s += product_s(third + 2 * 48, third, size, single)
    return whole_s + fits_s + labels * axis_s(count, count) + 10 * slow_s
