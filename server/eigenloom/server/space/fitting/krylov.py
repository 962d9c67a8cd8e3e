"""The largest eigenvectors of a matrix too big to hold, from its products with a few vectors."""

from collections.abc import Callable

import numpy as np

from eigenloom.arrays import Floats

MAX_PASSES = 8
TARGET_ERROR = 1e-3
_SPARE_VECTORS = 16


def basis_size(components: int) -> int:
    """Return how many vectors the search for `components` eigenvectors may hold."""
    return (components + _SPARE_VECTORS) * MAX_PASSES


def largest_eigenvectors(
    times: Callable[[Floats, int], Floats], size: int, components: int, noise: float, seed: int
) -> tuple[Floats, Floats, Floats, Floats]:
    """Search a block Krylov space of a symmetric (size, size) matrix G.

    `times(vectors, number)` gives (k, size) `vectors @ G`, for the pass of that number.
    Eigenvalues up to `noise` are left out.

    Returns the (k,) eigenvalues, the (k, size) eigenvectors u, their (k, size) products with G,
    and the (k,) errors |uG - eigenvalue u| / eigenvalue. Each eigenvalue is within that share of
    one of G's own.
    """
    width = components + _SPARE_VECTORS
    basis = np.empty((basis_size(components), size))
    products = np.empty(basis.shape, np.float32)
    reduced = np.zeros((len(basis), len(basis)))
    fresh: Floats = np.random.default_rng(seed).standard_normal((width, size))
    for number in range(1, MAX_PASSES + 1):
        start, end = (number - 1) * width, number * width
        # Where few new directions are left, one round leaves mostly its own rounding error.
        for _ in range(2):
            fresh -= (fresh @ basis[:start].T) @ basis[:start]
            fresh = np.linalg.qr(fresh.T)[0].T
        basis[start:end] = fresh
        products[start:end] = fresh = times(basis[start:end], number)
        reduced[start:end, :end] = fresh @ basis[:end].T

        values, mixtures = np.linalg.eigh(reduced[:end, :end], "L")
        # The products are float32 but for the mean face, which is at most one eigenvalue.
        floor = max(noise, values[-1] * 1e-8, values[-2] * 1e-6)
        kept = np.flatnonzero(values > floor)[::-1][:components]
        values, mixtures = values[kept], mixtures[:, kept].T
        vectors = mixtures @ basis[:end]
        moved = mixtures.astype(np.float32) @ products[:end]
        errors = np.linalg.norm(moved - values[:, None] * vectors, axis=1) / values
        if (errors <= TARGET_ERROR).all():
            break
    return values, vectors, moved, errors
