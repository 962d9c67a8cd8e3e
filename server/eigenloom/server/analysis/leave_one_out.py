"""Leaving out each face in turn, from one decomposition of them all."""

from collections.abc import Iterator

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.analysis.classifiers import class_sums, remoteness
from eigenloom.server.analysis.gram_space import Fit, GramSpace, too_alike
from eigenloom.server.space.fitting.decomposition import RANK_TOLERANCE
from eigenloom.server.space.science.codes import Codes

# The secular equation needs distinct eigenvalues, and a face that has some weight on each.
_DEGENERATE = 1e-12
_SMALL_RANK = 128  # up to this, a decomposition for every face is over before SciPy has loaded
_FULL_LEVERAGE = 1 - 1e-6
_BATCH_COLUMNS = 512  # BLAS is about twice as fast on so many as on one face's few


class LeaveOneOut:
    def __init__(self, space: GramSpace, *, centre: bool) -> None:
        count = len(space.gram)
        self._whole = space.fit(np.ones(count, np.bool_), centre=centre)
        self._noise = RANK_TOLERANCE * (float(space.gram.trace()) if centre else count)
        # Without a face, the mean moves away from it by this share of its weights.
        self._shift = 1 / (count - 1) if centre else 0.0

    # With every eigenvector only their span matters, so no face needs a fit of its own.

    def full_rank(self) -> tuple[Codes, Floats]:
        """Return the (n,) ranks without each face, and its error when rebuilt from the others."""
        whole = self._whole
        # Its weights over the eigenvalues are at right angles to all the other faces, unless it is
        # a mixture of them, as a duplicate is.
        normals = whole.weights / whole.scatter
        leverage = np.einsum("ij,ij->i", normals, whole.weights) * (1 + self._shift)
        is_new = leverage > _FULL_LEVERAGE
        errors = np.zeros(len(normals))
        errors[is_new] = whole.scale[is_new] / np.linalg.norm(normals[is_new], axis=1)
        return whole.rank - is_new.astype(np.intp), errors

    def nearest(self, classes: Codes, distance: str) -> Codes:
        """Return the class whose mean is nearest to each face, at full rank and without that face.

        The (n,) classes are numbered from 0, without gaps.
        """
        weights, shift, faces = self._whole.weights, self._shift, np.arange(len(classes))
        sums, own = class_sums(weights, classes), np.einsum("ij,ij->i", weights, weights)
        products = weights @ sums.T
        squares = np.tile(np.einsum("ij,ij->i", sums, sums), (len(faces), 1))
        sizes = np.tile(np.bincount(classes).astype(np.float32), (len(faces), 1))
        # Each face leaves its own class's sum,
        squares[faces, classes] += own - 2 * products[faces, classes]
        products[faces, classes] -= own
        sizes[faces, classes] -= 1
        sizes[sizes == 0] = np.nan
        products /= sizes
        squares /= np.square(sizes)
        # and the origin moves to the others' mean.
        squares += shift * (2 * products + shift * own[:, None])
        products += shift * own[:, None]
        products *= 1 + shift
        return np.asarray(np.nanargmin(remoteness(products, squares, distance), axis=1))

    # With some of the eigenvectors, each face's own are needed.

    def count_for(self, variance: float) -> int:
        """Return a number of eigenvectors that holds this share of the variance without any face.

        Each face's own eigenvectors hold at least as much as those of the whole set do.
        """
        whole = self._whole
        held = (whole.scatter - np.square(whole.weights) * (1 + self._shift)).cumsum(axis=1)
        uncounted = 0 if whole.centred else whole.scatter[0]
        short = held - uncounted < variance * (held[:, -1:] - uncounted)
        return int(short.sum(axis=1).max()) + 1

    def fits(self, most: int | None = None) -> Iterator[Fit]:
        """Yield the fit without each face in turn. It may stop after `most` eigenvectors."""
        whole, shift = self._whole, self._shift
        count, most = len(whole.weights), min(most or whole.rank, whole.rank)
        step, spans = max(_BATCH_COLUMNS // most, 1), self.full_rank()[0]
        for first in range(0, count, step):
            faces = whole.weights[first : first + step]
            turns = [self._turn(face, most) for face in faces]
            turned, start = np.vstack([faces, *turns]) @ whole.weights.T, len(faces)
            for at, (face, turn) in enumerate(zip(faces, turns, strict=True)):
                learned = np.arange(count) != first + at
                weights = turned[start : start + len(turn)].T + shift * (turn @ face)
                squares = whole.squares + shift * (2 * turned[at] + shift * (face @ face))
                start += len(turn)
                yield Fit(
                    learned, whole.centred, weights, squares, whole.scale, int(spans[first + at])
                )

    def _turn(self, weights: Floats, most: int) -> Floats:
        """Return the leading (k, rank) eigenvectors without a face, as sums of the whole set's."""
        values, face = self._whole.scatter, weights * np.sqrt(1 + self._shift)
        found = _by_secular_equation(values, face, most) if len(values) > _SMALL_RANK else None
        roots, vectors = found or _by_decomposition(values, face, most)
        if roots[0] <= self._noise:
            raise too_alike(len(self._whole.weights) - 1)
        return vectors[roots > self._noise]


# Each returns the `most` largest eigenvalues of diag(values) - outer(face, face), and their
# (most, rank) eigenvectors. The (rank,) values are falling.


def _by_decomposition(values: Floats, face: Floats, most: int) -> tuple[Floats, Floats]:
    roots, vectors = np.linalg.eigh(np.diag(values) - np.outer(face, face))
    return roots[::-1][:most], vectors.T[::-1][:most]


def _by_secular_equation(values: Floats, face: Floats, most: int) -> tuple[Floats, Floats] | None:
    """Each root costs `rank` steps (Bunch, Nielsen and Sorensen 1978), and not a share of its cube.

    Returns None where the equation is degenerate.
    """
    from scipy.linalg.lapack import dlasd4

    top, square = values[0], float(face @ face)
    if -np.diff(values).max() < _DEGENERATE * top or abs(face).min() < _DEGENERATE * np.sqrt(top):
        return None
    # LAPACK adds a product to a rising diagonal, so the matrix is taken from twice its top.
    diagonal, unit = np.sqrt(2 - values / top), face / np.sqrt(square)
    roots, vectors = np.empty(most), np.empty((most, len(values)))
    for index in range(most):
        differences, root, sums, failed = dlasd4(index, diagonal, unit, square / top)
        if failed:
            return None
        roots[index], vectors[index] = (2 - root**2) * top, unit / (differences * sums)
    return roots, vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
