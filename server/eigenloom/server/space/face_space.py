"""Faces as weighted sums of eigenvectors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.space.space import Space, Unwarped, round_into
from eigenloom.threads import map_ahead

# A batch is made in tiles of this many values, which stay in cache while they are rounded.
_TILE_VALUES = 1 << 18
# So many values of the eigenvectors stay in cache while one face after another uses them.
_CACHED_VALUES = 1 << 20
# BLAS rearranges the eigenvectors for a product of matrices, which pays only for more faces.
_FEW_FACES = 8
# Half the values of a halfway morph lie exactly between two levels, where the last bits of a sum
# would decide the rounding, differently in a batch and alone. This is several times those errors.
_TIE_BREAK = np.float32(0.0002)


@dataclass(frozen=True, eq=False)
class FaceSpace(Space):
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

    @cached_property
    def ground(self) -> Floats:
        """The (pixels,) values that a picture is built on: the origin, lifted off any tie."""
        return self.origin + _TIE_BREAK

    def levels(self, weights: Floats) -> float:
        return math.sqrt(float(weights @ weights) / self.size) * self.gain

    def features(self, faces: Pixels | Floats, landmarks: Floats | None = None) -> Floats:
        return np.subtract(faces.reshape(len(faces), -1), self.origin, dtype=np.float32)

    def weights_of(self, features: Floats) -> Floats:
        return features @ self.eigenvectors.T / np.float32(self.gain)

    def project_each(self, faces: Sequence[Unwarped]) -> Floats:
        weights = np.zeros((len(faces), self.rank, 1))
        for tile in _tiles(self.rank, self.size):
            # A product for each face: one for them all would round as their number decides.
            weights += self.eigenvectors[:, tile] @ self._features_in(tile, faces)[:, :, None]
        return (weights[:, :, 0] / self.gain).astype(np.float32)

    def gram(self, faces: Sequence[Unwarped]) -> Floats:
        def part(tile: slice) -> Floats:
            features = self._features_in(tile, faces)
            return features @ features.T

        return sum(
            map_ahead(part, _tiles(len(faces), self.size)), np.zeros((len(faces), len(faces)))
        )

    def features_of(self, weights: Floats) -> Floats:
        return _product((weights * self.gain).astype(np.float32), self.eigenvectors)

    def texture(self, weights: Floats) -> Floats:
        texture = self.texture_change(weights)
        texture += self.ground.reshape(self.shape)
        return texture

    def texture_change(self, direction: Floats) -> Floats:
        used = np.flatnonzero(direction)
        scaled = (direction * self.gain).astype(np.float32)
        if len(used) == 1:  # a slider: reading only its eigenvector is `rank` times as fast
            return (scaled[used[0]] * self.eigenvectors[used[0]]).reshape(self.shape)  # type: ignore[no-any-return]
        rows = slice(used[0], used[-1] + 1) if len(used) else slice(0)
        return (scaled[rows] @ self.eigenvectors[rows]).reshape(self.shape)

    def shrunk(self, size: tuple[int, int]) -> "FaceSpace":
        from eigenloom.server.space.warp import shrink  # it loads OpenCV

        origin = shrink(self.origin.reshape(1, *self.shape), size)[0]
        eigenvectors = shrink(self.eigenvectors.reshape(self.rank, *self.shape), size)
        return FaceSpace(
            origin.shape, origin.ravel(), eigenvectors.reshape(self.rank, origin.size), self.gain
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            # safetensors writes a strided array wrongly, and says nothing.
            "origin": np.ascontiguousarray(self.origin, "<f4"),
            "eigenvectors": np.ascontiguousarray(self.eigenvectors, "<f4"),
        }

    def _features_in(self, tile: slice, faces: Sequence[Unwarped]) -> Floats:
        features = np.array([face.texture.reshape(-1)[tile] for face in faces], np.float32)
        features -= self.origin[tile]
        return features

    def _departure(self, weights: Floats) -> Floats:
        return self.texture_change(weights)

    def _render_batch(self, weights: Floats, pictures: Pixels) -> Floats:
        clipped = np.zeros(len(weights))
        scaled = (weights * self.gain).astype(np.float32)
        width = max(256, _TILE_VALUES // max(len(weights), 1))
        for left in range(0, self.size, width):
            tile = slice(left, left + width)
            values = _product(scaled, self.eigenvectors[:, tile])
            values += self.ground[tile]
            clipped += round_into(pictures[:, tile], values)
        return clipped


def _tiles(rows: int, size: int) -> list[slice]:
    """Divide the columns of a (rows, size) array into parts that each stay in cache."""
    width = max(1024, _CACHED_VALUES // max(rows, 1))
    return [slice(left, left + width) for left in range(0, size, width)]


def _product(weights: Floats, eigenvectors: Floats) -> Floats:
    """Return the (n, m) product of (n, rank) weights and (rank, m) eigenvectors."""
    if len(weights) > _FEW_FACES:
        return weights @ eigenvectors
    product = np.empty((len(weights), eigenvectors.shape[1]), np.float32)
    for tile in _tiles(*eigenvectors.shape):
        np.matmul(weights[:, None], eigenvectors[:, tile], out=product[:, None, tile])
    return product
