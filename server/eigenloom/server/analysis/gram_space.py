"""The weights that a model would give, for any choice of learned faces, from one Gram matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.analysis.splits import Codes, Marks
from eigenloom.server.space.fitting.blocks import combine_block
from eigenloom.server.space.fitting.decomposition import (
    RANK_TOLERANCE,
    gram_matrix,
    variance_shares,
)
from eigenloom.server.space.science.refit import refit

# The secular equation needs distinct eigenvalues, and a face that has some weight on each.
_DEGENERATE = 1e-12


@dataclass(frozen=True, eq=False)
class Fit:
    """Every face on the eigenvectors of the learned ones. Each eigenvector's sign is arbitrary."""

    learned: Marks  # (n,)
    centred: bool  # `pca`; otherwise `autoassociator`, and the faces have unit length
    weights: Floats  # (n, rank)
    squares: Floats  # (n,) each face's squared distance from the origin
    scale: Floats  # (n,) the root-mean-square grey levels in one unit of each face's weights

    @property
    def rank(self) -> int:
        return int(self.weights.shape[1])

    def count_for(self, variance: float) -> int:
        """Return the fewest eigenvectors that hold this share of the learned faces' variance."""
        values = np.square(self.weights[self.learned]).sum(axis=0)
        total = float(self.squares[self.learned].sum())
        reached = variance_shares(values, total, centre=self.centred).cumsum()
        return min(self.rank, int(np.searchsorted(reached, variance)) + 1)

    def rmse(self, columns: slice | list[int]) -> Floats:
        """Return the (n,) errors, in grey levels, of rebuilding each face from some weights."""
        left = self.squares - np.square(self.weights[:, columns]).sum(axis=1)
        return np.asarray(np.sqrt(left.clip(0)) * self.scale)

    def rebuild(self, faces: Pixels, indices: Codes, count: int) -> Floats:
        """Return the `pca` pictures of some of the (n, *shape) faces, from `count` eigenvectors."""
        known = self.weights[self.learned, :count]
        shares = np.zeros((len(indices), len(faces)))
        shares[:, self.learned] = self.weights[indices, :count] / np.square(known).sum(
            axis=0
        ) @ known.T + 1 / len(known)
        return combine_block(faces.reshape(len(faces), -1), shares).reshape(-1, *faces.shape[1:])

    def cosines(self, columns: slice) -> Floats:
        """Return the (n,) cosines between each face and its Widrow-Hoff recall by some weights."""
        return np.asarray(np.sqrt(np.square(self.weights[:, columns]).sum(axis=1) / self.squares))


class GramSpace:
    """A set of faces, kept as their dot products: no later step reads a pixel."""

    def __init__(self, faces: Pixels) -> None:
        self.gram = gram_matrix(faces.reshape(len(faces), -1))
        self.pixels = faces[0].size

    def fit(self, learned: Marks, *, centre: bool = True) -> Fit:
        weights, squares = refit(self.gram, learned, centre=centre)
        if not weights.shape[1]:
            raise InvalidInputError(
                f"The {learned.sum()} faces to learn do not differ. Learn at least two that do."
            )
        scale = np.full(len(learned), self.pixels**-0.5)
        if not centre:
            lengths = np.sqrt(squares).clip(1)  # only a black face is shorter
            weights /= lengths[:, None]
            squares, scale = np.ones(len(learned)), scale * lengths
        return Fit(learned, centre, weights, squares, scale)

    def leave_one_out(self, *, centre: bool = True, most: int | None = None) -> Iterator[Fit]:
        """Yield the fit without each face in turn. It may stop after `most` eigenvectors."""
        count = len(self.gram)
        whole = self.fit(np.ones(count, np.bool_), centre=centre)
        values = np.square(whole.weights).sum(axis=0)
        noise = RANK_TOLERANCE * (float(self.gram.trace()) if centre else count)
        # Without a face, the mean moves away from it by this share of its weights.
        shift = 1 / (count - 1) if centre else 0.0
        for index, face in enumerate(whole.weights):
            learned = np.arange(count) != index
            turn = _eigenvectors_without(values, face * np.sqrt(1 + shift), most, noise)
            if turn is None:
                yield self.fit(learned, centre=centre)
                continue
            weights = whole.weights @ turn + shift * (face @ turn)
            squares = whole.squares + shift * (2 * whole.weights @ face + shift * face @ face)
            yield Fit(learned, centre, weights, squares, whole.scale)


def _eigenvectors_without(
    values: Floats, face: Floats, most: int | None, noise: float
) -> Floats | None:
    """Return the leading (rank, k) eigenvectors of `diag(values) - outer(face, face)`.

    Each is a root of the secular equation (Bunch, Nielsen and Sorensen 1978), which costs `rank`
    steps where a new decomposition costs its cube. Returns None where the equation is degenerate.
    """
    from scipy.linalg.lapack import dlasd4

    square = float(face @ face)
    if (
        len(values) < 3
        or -np.diff(values).max() < _DEGENERATE * values[0]
        or np.abs(face).min() < _DEGENERATE * np.sqrt(values[0])
    ):
        return None
    # LAPACK adds a product to a rising diagonal, so the matrix is taken from twice its top value.
    diagonal, unit = np.sqrt(2 - values / values[0]), face / np.sqrt(square)
    vectors = []
    for index in range(min(most or len(values), len(values))):
        differences, root, sums, failed = dlasd4(index, diagonal, unit, square / values[0])
        if failed:
            return None
        if (2 - root**2) * values[0] > noise:
            vectors.append(unit / (differences * sums))
    turn = np.transpose(vectors)
    return np.asarray(turn / np.linalg.norm(turn, axis=0))
