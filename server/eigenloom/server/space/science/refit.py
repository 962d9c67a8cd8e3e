"""The model that some of a set's faces would make, from the set's Gram matrix alone."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.fitting.decomposition import gram_eigenvectors
from eigenloom.server.space.science.codes import Marks


def refit(gram: Floats, learned: Marks, *, centre: bool) -> tuple[Floats, Floats]:
    """Return every face's (n, rank) weights, and its (n,) squared distance from the origin.

    Both are in the units of the (n, n) dot products. Without `centre`, the eigenvectors are those
    of the learned faces at unit length.
    """
    chosen = np.flatnonzero(learned)
    values, vectors = gram_eigenvectors(gram[np.ix_(chosen, chosen)], centre=centre)
    products, squares = gram.take(chosen, axis=1), gram.diagonal()
    if centre:
        with_mean = products.mean(axis=1)
        mean_square = with_mean[chosen].mean()
        products -= with_mean[:, None]
        products -= with_mean[chosen] - mean_square
        squares = squares - 2 * with_mean + mean_square
    else:
        products /= np.sqrt(np.where(squares > 0, squares, 1))[chosen]
    return products @ (vectors.T / np.sqrt(values)), squares
