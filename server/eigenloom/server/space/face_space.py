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

# A batch is made in tiles of this many values, which stay in cache while they are rounded.
_TILE_VALUES = 1 << 18
# So many values of the eigenvectors stay in cache while one face after another is projected.
_CACHED_VALUES = 1 << 20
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

    def project(self, faces: Pixels | Floats, landmarks: Floats | None = None) -> Floats:
        return self.features(faces) @ self.eigenvectors.T / np.float32(self.gain)

    def project_each(self, faces: Sequence[Unwarped]) -> Floats:
        rows = [face.texture.reshape(-1) for face in faces]
        weights = np.zeros((len(rows), self.rank, 1))
        width = max(1024, _CACHED_VALUES // self.rank)
        for left in range(0, self.size, width):
            tile = slice(left, left + width)
            features = np.array([row[tile] for row in rows], np.float32)
            features -= self.origin[tile]
            # A product for each face: one for them all would round as their number decides.
            weights += self.eigenvectors[:, tile] @ features[:, :, None]
        return (weights[:, :, 0] / self.gain).astype(np.float32)

    def features_of(self, weights: Floats) -> Floats:
        return (weights * self.gain).astype(np.float32) @ self.eigenvectors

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

    def _departure(self, weights: Floats) -> Floats:
        return self.texture_change(weights)

    def _render_batch(self, weights: Floats, pictures: Pixels) -> Floats:
        clipped = np.zeros(len(weights))
        scaled = (weights * self.gain).astype(np.float32)
        width = max(256, _TILE_VALUES // max(len(weights), 1))
        for left in range(0, self.size, width):
            tile = slice(left, left + width)
            values = scaled @ self.eigenvectors[:, tile]
            values += self.ground[tile]
            clipped += round_into(pictures[:, tile], values)
        return clipped
