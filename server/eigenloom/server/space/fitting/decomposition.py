"""The eigenvectors of any (n, d) matrix, by the article's method or the paper's."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting import capacity
from eigenloom.server.space.fitting.blocks import (
    Blocks,
    Rows,
    Workers,
    combine_block,
    gram_block,
    gram_times_block,
    scatter_block,
    squares_block,
)
from eigenloom.server.space.fitting.krylov import largest_eigenvectors

RANK_TOLERANCE = 1e-13
"""Eigenvalues below this share of the uncentred Gram matrix's trace are rounding noise."""

_SIGN_TIE = 1e-3


@dataclass(frozen=True, eq=False)
class Decomposition:
    """Each row is `origin + weights @ eigenvectors`, as nearly as the kept eigenvectors allow."""

    origin: Floats  # (d,) float32: the mean row if centred, and otherwise zero
    eigenvectors: Floats  # (rank, d) float32, orthonormal rows
    eigenvalues: Floats  # (rank,) float64, largest first
    eigenvalue_total: float  # the sum of all eigenvalues, those not kept too
    weights: Floats  # (n, rank) float64, of the rows as they were given
    gain: float  # 1 if centred, and otherwise the rows' mean length
    error: float | None = None  # the bound on each eigenvalue's relative error; None if exact


def decompose(
    rows: Rows,
    *,
    centre: bool = True,
    components: int | None = None,
    variance: float | None = None,
    chosen: NDArray[np.intp] | None = None,
    seed: int = 0,
    workers: Workers | None = None,
) -> Decomposition:
    """Find the eigenvectors of (n, d) uint8 or float rows, or of the `chosen` ones.

    With `centre` the rows lose their mean, and the eigenvalues are variances (`pca`). Without it
    they are scaled to unit length, and the eigenvalues sum to their number (`autoassociator`).
    """
    job = _Job(Blocks(rows, chosen), centre, components, variance, workers or Workers())
    count, size = job.blocks.shape
    found = _by_search(job, seed) or (_by_gram(job) if count <= size else _by_scatter(job))
    _fix_signs(found)
    return found


def gram_matrix(rows: Rows) -> Floats:
    """Return the (n, n) float64 dot products of (n, d) rows. For uint8 rows they are exact."""
    return Workers().sum("Comparing faces", gram_block, Blocks(rows))


def gram_eigenvectors(
    gram: Floats, *, centre: bool = True, components: int | None = None
) -> tuple[Floats, Floats]:
    """Centre or normalise an (n, n) Gram matrix in place, and decompose it.

    Returns its (k,) eigenvalues above rounding noise, largest first, and (k, n) unit eigenvectors.
    The weights of the centred or unit-length rows are `vectors.T * sqrt(values)`. To leave faces
    out, pass `gram[np.ix_(kept, kept)]`.
    """
    if centre:
        noise = RANK_TOLERANCE * float(gram.trace())
        gram -= gram.mean(axis=0)
        gram -= gram.mean(axis=1, keepdims=True)
    else:
        noise = RANK_TOLERANCE * len(gram)
        lengths = _lengths(gram.diagonal())
        gram /= lengths
        gram /= lengths[:, None]
    return _eigenvectors(gram, components, noise)


def variance_shares(eigenvalues: Floats, total: float, *, centre: bool) -> Floats:
    """Return each of (k,) eigenvalues as a share of the variance.

    Without centring, eigenvector 1 is the prototype face and not a way in which faces differ:
    its share is 0, and the others share what it leaves.
    """
    if centre:
        return eigenvalues / total
    left = max(total - float(eigenvalues[0]), total * RANK_TOLERANCE)
    return np.concatenate([[0.0], eigenvalues[1:] / left])


@dataclass(frozen=True, eq=False)
class _Job:
    blocks: Blocks
    centre: bool
    components: int | None
    variance: float | None
    workers: Workers

    def count_kept(self, values: Floats, total: float) -> int:
        """Return how many of the (k,) eigenvalues that were found the model keeps."""
        if not len(values):
            raise InvalidInputError("The faces are all the same. Give at least two that differ.")
        if self.variance is None:
            return len(values)
        kept = len(values)
        if self.variance < 1:
            reached = variance_shares(values, total, centre=self.centre).cumsum()
            kept = min(kept, int(np.searchsorted(reached, self.variance)) + 1)
        # Only now is the size of the model known.
        self.check_memory(kept, kept)
        return kept

    def count_lacking(self, values: Floats, total: float) -> int:
        """Return the fewest eigenvectors that `variance` can need beyond (k,) found ones."""
        if self.variance is None:
            return 0
        shares = variance_shares(values, total, centre=self.centre)
        return max(math.ceil((self.variance - shares.sum()) / shares[-1]), 0)

    def check_memory(self, sought: int | None, kept: int) -> None:
        capacity.check_memory(len(self.blocks.rows), *self.blocks.shape, sought, kept)

    def mean(self) -> Floats:
        """Return the (d,) float64 mean row."""
        return np.concatenate(
            [block.mean(axis=0, dtype=np.float64) for block in Blocks(*self._source)]
        )

    def squares(self) -> Floats:
        """Return the (n,) squared lengths of the rows."""
        return np.concatenate(list(map(squares_block, Blocks(*self._source, whole_rows=True))))

    @property
    def _source(self) -> tuple[Rows, NDArray[np.intp] | None]:
        return self.blocks.rows, self.blocks.chosen


def _by_gram(job: _Job) -> Decomposition:
    """Decompose the n x n matrix, where there are fewer faces than pixels."""
    gram = job.workers.sum("Comparing faces", gram_block, job.blocks)
    squares = gram.diagonal().copy()
    total = float(squares.sum() - gram.sum() / len(gram)) if job.centre else len(gram)
    values, vectors = gram_eigenvectors(gram, centre=job.centre, components=job.components)
    del gram
    kept = job.count_kept(values, total)
    values, vectors = values[:kept], vectors[:kept]
    return _combine(job, values, total, vectors, vectors * values[:, None], squares)


def _by_search(job: _Job, seed: int) -> Decomposition | None:
    """Approach the n x n matrix's largest eigenvectors, or return None if making it is better."""
    count, size = job.blocks.shape
    sought = capacity.first_sought(count, size, job.components, job.variance)
    if sought is None or capacity.is_exact(count, size, sought):
        return None
    squares = job.squares()

    def adjusted(vectors: Floats) -> Floats:
        if job.centre:
            return np.asarray(vectors - vectors.mean(axis=1, keepdims=True))
        return vectors / _lengths(squares)

    def times(vectors: Floats, number: int) -> Floats:
        stage = f"Refining eigenvectors, pass {number}"
        return adjusted(job.workers.sum(stage, gram_times_block, job.blocks, adjusted(vectors)))

    trace = float(squares.sum()) if job.centre else count
    total = trace - count * float(np.square(job.mean()).sum()) if job.centre else count
    while True:
        values, vectors, moved, errors = largest_eigenvectors(
            times, count, sought, RANK_TOLERANCE * trace, seed
        )
        if len(values) < sought or not (lacking := job.count_lacking(values, total)):
            break
        # Eigenvalues go on falling, so two or three times the fewest are needed. Doubling keeps
        # all the earlier searches together cheaper than the last.
        hopeful = range(sought + max(3 * lacking, sought), sought + 2 * lacking - 1, -1)
        sought = next((each for each in hopeful if not capacity.is_exact(count, size, each)), None)
        if sought is None:
            job.check_memory(None, len(values) + lacking)
            return None
        job.check_memory(sought, sought)
    kept = slice(job.count_kept(values, total))
    error = float(errors[kept].max())
    return _combine(job, values[kept], total, vectors[kept], moved[kept], squares, error)


def _combine(
    job: _Job,
    values: Floats,
    total: float,
    vectors: Floats,
    moved: Floats,
    squares: Floats,
    error: float | None = None,
) -> Decomposition:
    """Turn (k, n) eigenvectors of the Gram matrix, and their products with it, into pictures."""
    count, size = job.blocks.shape
    roots = np.sqrt(values)[:, None]
    # The last row makes the origin, in the same pass over the faces.
    coefficients = np.zeros((len(values) + 1, count))
    np.divide(vectors, roots, out=coefficients[:-1])
    weights = moved / roots
    if job.centre:
        coefficients -= coefficients.mean(axis=1, keepdims=True)
        coefficients[-1] = 1 / count
    else:
        coefficients /= _lengths(squares)
        weights *= _lengths(squares)
    parts = job.workers.map("Making eigenvectors", combine_block, job.blocks, coefficients)
    if len(job.blocks.spans) == 1:
        (pictures,) = parts
    else:
        pictures = np.empty((len(coefficients), size), np.float32)
        for span, part in zip(job.blocks.spans, parts, strict=True):
            pictures[:, span] = part
    divisor = count - 1 if job.centre else 1
    gain = 1.0 if job.centre else float(_lengths(squares).mean())
    return Decomposition(
        pictures[-1], pictures[:-1], values / divisor, total / divisor, weights.T, gain, error
    )


def _by_scatter(job: _Job) -> Decomposition:
    """Decompose the d x d matrix, where there are more faces than pixels."""
    blocks = Blocks(job.blocks.rows, job.blocks.chosen, whole_rows=True)
    count, size = blocks.shape
    squares = job.squares()
    gain = 1.0 if job.centre else float(_lengths(squares).mean())
    origin = job.mean() if job.centre else np.zeros(size)
    scatter = job.workers.sum(
        "Comparing pixels", scatter_block, blocks, origin if job.centre else None
    )
    total = float(scatter.trace())
    noise = RANK_TOLERANCE * (float(squares.sum()) if job.centre else count)
    values, vectors = _eigenvectors(scatter, job.components, noise)
    kept = job.count_kept(values, total)
    weights = np.concatenate([(block - origin) @ vectors[:kept].T for block in blocks])
    divisor = count - 1 if job.centre else 1
    return Decomposition(
        origin.astype(np.float32),
        np.ascontiguousarray(vectors[:kept], np.float32),
        values[:kept] / divisor,
        total / divisor,
        weights,
        gain,
    )


def _eigenvectors(matrix: Floats, components: int | None, noise: float) -> tuple[Floats, Floats]:
    """Return a symmetric matrix's largest (k,) eigenvalues and (k, side) eigenvectors."""
    side = len(matrix)
    if not np.isfinite(matrix.trace()):
        raise InvalidInputError("The faces hold NaN or infinite values.")
    if components is not None and capacity.is_partial(side, components):
        from scipy.linalg import eigh

        wanted = (side - components, side - 1)
        values, vectors = eigh(
            matrix.T, subset_by_index=wanted, overwrite_a=True, check_finite=False
        )
    else:
        values, vectors = np.linalg.eigh(matrix)
    # Duplicate photographs leave eigenvalues that are only rounding noise.
    kept = np.flatnonzero(values > noise)[::-1][:components]
    return values[kept], vectors.T[kept]


def _lengths(squares: Floats) -> Floats:
    if not squares.all():
        raise InvalidInputError("A face that is all black cannot be scaled to unit length.")
    return np.sqrt(squares)


def _fix_signs(found: Decomposition) -> None:
    """Make each eigenvector's largest value positive, and of equally large ones the first."""
    for index, eigenvector in enumerate(found.eigenvectors):
        high, low = eigenvector.max(), -eigenvector.min()
        # A set that holds its own mirror images ties here, and rounding must not decide.
        bar = max(high, low) * (1 - _SIGN_TIE)
        if low >= bar and (high < bar or eigenvector[np.argmax(np.abs(eigenvector) >= bar)] < 0):
            eigenvector *= -1
            found.weights[:, index] *= -1
