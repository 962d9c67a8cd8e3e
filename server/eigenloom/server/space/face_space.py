"""Faces as weighted sums of eigenvectors."""

from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Pixels

# A batch is made in tiles of this many values, which stay in cache while they are rounded.
_TILE_VALUES = 1 << 17


@dataclass(frozen=True, eq=False)
class FaceSpace:
    """The picture of some weights is `origin + gain * weights @ eigenvectors`, in grey levels.

    A `pca` space has the mean face as its origin and a gain of 1. An `autoassociator` has black
    as its origin, and the mean length of the learned faces as its gain.
    """

    shape: tuple[int, ...]  # (H, W) or (H, W, 3)
    origin: Floats  # (pixels,) float32
    eigenvectors: Floats  # (rank, pixels) float32, orthonormal rows
    gain: float

    @property
    def rank(self) -> int:
        return len(self.eigenvectors)

    def project(self, faces: Pixels | Floats) -> Floats:
        """Return the (n, rank) weights of (n, *shape) faces."""
        centred = np.subtract(faces.reshape(len(faces), -1), self.origin, dtype=np.float32)
        return centred @ self.eigenvectors.T / np.float32(self.gain)

    def change(self, weights: Floats) -> Floats:
        """Return what adding (rank,) weights adds to any picture, as a (*shape) array."""
        used = np.flatnonzero(weights)
        # A slider uses one eigenvector; reading only that one is `rank` times as fast.
        rows = slice(used[0], used[-1] + 1) if len(used) else slice(0)
        scaled = (weights[rows] * self.gain).astype(np.float32)
        return np.dot(scaled, self.eigenvectors[rows]).reshape(self.shape)  # type: ignore[no-any-return]

    def synthesize(self, weights: Floats, *, stretch: bool = False) -> Floats:
        """Return the (*shape) picture of (rank,) weights, neither rounded nor clipped.

        `stretch` leaves the origin out and spreads the rest from black to white.
        """
        picture = self.change(weights)
        if not stretch:
            picture += self.origin.reshape(self.shape)
            return picture
        darkest, lightest = float(picture.min()), float(picture.max())
        if darkest == lightest:
            return np.full_like(picture, 128)
        return (picture - darkest) / (lightest - darkest) * 255

    def render(self, weights: Floats, *, stretch: bool = False) -> tuple[Pixels, Floats]:
        """Return the (n, *shape) pictures of (n, rank) weights, and the (n,) shares clipped."""
        count, pixels = len(weights), len(self.origin)
        pictures = np.empty((count, pixels), np.uint8)
        clipped = np.zeros(count)
        if stretch or count == 1:
            for row in range(count):
                values = self.synthesize(weights[row], stretch=stretch).reshape(1, -1)
                clipped[row : row + 1] = _round_into(pictures[row : row + 1], values)
        else:
            scaled = (weights * self.gain).astype(np.float32)
            width = max(256, _TILE_VALUES // max(count, 1))
            for left in range(0, pixels, width):
                tile = slice(left, left + width)
                values = scaled @ self.eigenvectors[:, tile]
                values += self.origin[tile]
                clipped += _round_into(pictures[:, tile], values)
        return pictures.reshape(count, *self.shape), clipped / pixels


def _round_into(pixels: Pixels, values: Floats) -> Floats:
    """Round and clip (n, m) values into `pixels`, and count the clipped ones in each row."""
    np.rint(values, out=values)
    kept = values.clip(0, 255)
    pixels[:] = kept
    return np.array([np.count_nonzero(row) for row in kept != values], float)
