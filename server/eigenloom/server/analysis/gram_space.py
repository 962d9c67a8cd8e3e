"""The weights that a model would give, for any choice of learned faces, from one Gram matrix."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting.blocks import combine_block
from eigenloom.server.space.fitting.decomposition import gram_matrix, variance_shares
from eigenloom.server.space.science.codes import Indices, Marks
from eigenloom.server.space.science.refit import refit

_TILE_WIDTH = 1024
_EXACT_WIDTH = 256  # float32 adds up so many products of two grey levels without rounding


@dataclass(frozen=True, eq=False)
class Fit:
    """Every face on the eigenvectors of the learned ones. Each eigenvector's sign is arbitrary."""

    learned: Marks  # (n,)
    centred: bool  # `pca`; otherwise `autoassociator`, and the faces have unit length
    weights: Floats  # (n, rank)
    squares: Floats  # (n,) each face's squared distance from the origin
    scale: Floats  # (n,) the root-mean-square grey levels in one unit of each face's weights
    span: int  # how many eigenvectors the learned faces have; `weights` may hold only the first

    @property
    def rank(self) -> int:
        return int(self.weights.shape[1])

    @cached_property
    def scatter(self) -> Floats:
        """The (rank,) sums of the learned faces' squared weights: the eigenvalues, undivided."""
        known = self.weights[self.learned]
        return np.asarray(np.einsum("ij,ij->j", known, known))

    def count_for(self, variance: float) -> int:
        """Return the fewest eigenvectors that hold this share of the learned faces' variance."""
        total = float(self.squares[self.learned].sum())
        reached = variance_shares(self.scatter, total, centre=self.centred).cumsum()
        return min(self.rank, int(np.searchsorted(reached, variance)) + 1)

    def rmse(self, columns: slice | list[int]) -> Floats:
        """Return the (n,) errors, in grey levels, of rebuilding each face from some weights."""
        left = self.squares - self._kept_squares(columns)
        return np.asarray(np.sqrt(left.clip(0)) * self.scale)

    def rebuild(self, faces: Pixels, indices: Indices, count: int) -> Floats:
        """Return the `pca` pictures of some of the (n, *shape) faces, from `count` eigenvectors."""
        known = self.weights[self.learned, :count]
        shares = np.zeros((len(indices), len(faces)))
        scaled = self.weights[indices, :count] / self.scatter[:count]
        shares[:, self.learned] = scaled @ known.T + 1 / len(known)
        return mixed(faces, shares)

    def cosines(self, columns: slice) -> Floats:
        """Return the (n,) cosines between each face and its Widrow-Hoff recall by some weights."""
        return np.asarray(np.sqrt(self._kept_squares(columns) / self.squares))

    def _kept_squares(self, columns: slice | list[int]) -> Floats:
        kept = self.weights[:, columns]
        return np.asarray(np.einsum("ij,ij->i", kept, kept))


class GramSpace:
    """A set of faces, kept as their dot products: no later step reads a pixel."""

    def __init__(self, faces: Pixels) -> None:
        self.gram = gram_matrix(faces.reshape(len(faces), -1))
        self.pixels = faces[0].size

    def fit(self, learned: Marks, *, centre: bool = True) -> Fit:
        weights, squares = refit(self.gram, learned, centre=centre)
        if not weights.shape[1]:
            raise too_alike(int(learned.sum()))
        scale = np.full(len(learned), self.pixels**-0.5)
        if not centre:
            lengths = np.sqrt(squares).clip(1)  # only a black face is shorter
            weights /= lengths[:, None]
            squares, scale = np.ones(len(learned)), scale * lengths
        return Fit(learned, centre, weights, squares, scale, weights.shape[1])

    def shares(self, learned: Marks, products: Floats) -> Floats:
        """Return the (m, n) sums of learned faces that come nearest to m keys.

        It takes the keys' (m, n) dot products with the faces. The sums are their Widrow-Hoff
        recalls from an autoassociator of every eigenvector.
        """
        inverse = np.linalg.pinv(self.gram[np.ix_(learned, learned)], 1e-12, hermitian=True)
        shares = np.zeros_like(products)
        shares[:, learned] = products[:, learned] @ inverse
        return shares


def too_alike(count: int) -> InvalidInputError:
    return InvalidInputError(
        f"The {count} faces to learn do not differ. Learn at least two that do."
    )


def mixed(faces: Pixels, shares: Floats) -> Floats:
    """Return the (m, *shape) sums of (n, *shape) faces, by (m, n) shares."""
    return combine_block(faces.reshape(len(faces), -1), shares).reshape(-1, *faces.shape[1:])


def mixed_rmse(faces: Pixels, shares: Floats, targets: Indices) -> Floats:
    """Return the (k, m) errors of sums of faces, as shown, from the faces at (m,) indices.

    The shares are (k, m, n). No picture is ever whole in memory.
    """
    rows, squares = faces.reshape(len(faces), -1), np.zeros(shares.shape[:2])
    used = shares.any(axis=(0, 1))  # a face that is not learned has no share
    stacked = shares[..., used].reshape(squares.size, -1)
    for left in range(0, rows.shape[1], _TILE_WIDTH):
        tile = rows[:, left : left + _TILE_WIDTH]
        errors = mixed(tile[used], stacked).reshape(*squares.shape, -1)
        errors.clip(0, 255, out=errors)
        errors -= tile[targets].astype(np.float32)
        squares += np.einsum("kij,kij->ki", errors, errors)
    return np.sqrt(squares / rows.shape[1])


def products_of(keys: Pixels, faces: Pixels) -> Floats:
    """Return the exact (m, n) dot products of (m, *shape) keys with (n, *shape) faces."""
    rows, others = keys.reshape(len(keys), -1), faces.reshape(len(faces), -1)
    products = np.zeros((len(keys), len(faces)))
    for left in range(0, rows.shape[1], _EXACT_WIDTH):
        tile = np.s_[:, left : left + _EXACT_WIDTH]
        products += rows[tile].astype(np.float32) @ others[tile].astype(np.float32).T
    return products
