"""Faces as weighted sums of eigenvectors."""

import math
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

    def levels(self, weights: Floats) -> float:
        """Return the root-mean-square grey levels that adding (rank,) weights adds to a picture."""
        return math.sqrt(float(weights @ weights) / len(self.origin)) * self.gain

    def change(self, weights: Floats) -> Floats:
        """Return what adding (rank,) weights adds to any picture, as a (*shape) array."""
        used = np.flatnonzero(weights)
        scaled = (weights * self.gain).astype(np.float32)
        if len(used) == 1:  # a slider: reading only its eigenvector is `rank` times as fast
            return (scaled[used[0]] * self.eigenvectors[used[0]]).reshape(self.shape)  # type: ignore[no-any-return]
        rows = slice(used[0], used[-1] + 1) if len(used) else slice(0)
        return (scaled[rows] @ self.eigenvectors[rows]).reshape(self.shape)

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
    # Counting bytes through `sum` or `count_nonzero(axis=...)` is several times slower.
    return np.fromiter(map(np.count_nonzero, kept != values), float, len(values))
