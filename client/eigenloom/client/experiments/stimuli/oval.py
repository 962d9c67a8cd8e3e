"""Where a face lies in its stimulus: the oval that it shows through, and the margin round it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError


@dataclass(frozen=True)
class Stencil:
    opacity: Floats  # (H, W) of the face, from 0 to 1
    opening: NDArray[np.intp] | None  # the flat indices where it is 1; None for everywhere
    shape: tuple[int, int]  # (H, W) of the stimulus

    @property
    def face_shape(self) -> tuple[int, int]:
        return self.opacity.shape[0], self.opacity.shape[1]

    @property
    def has_margin(self) -> bool:
        return self.face_shape != self.shape

    @cached_property
    def _colour_opacity(self) -> Floats:
        """Broadcasting over a last axis of three is several times slower."""
        return np.repeat(self.opacity[..., None], 3, axis=2)

    def inside(self, face: NDArray[Any]) -> NDArray[Any]:
        """Return the (n,) or (n, 3) pixels that the mask leaves untouched."""
        pixels = face.reshape(-1, *face.shape[2:])
        return pixels if self.opening is None else pixels.take(self.opening, axis=0)

    def blended(self, face: Floats, background: Floats) -> Floats:
        """Fade the face into the background, in place."""
        if self.opening is not None:
            face -= background
            face *= self.opacity if face.ndim == 2 else self._colour_opacity
            face += background
        return face

    def padded(self, face: NDArray[Any], background: ArrayLike) -> NDArray[Any]:
        if not self.has_margin:
            return face
        stimulus = np.full(self.shape + face.shape[2:], background, face.dtype)
        height, width = self.face_shape
        top, left = (self.shape[0] - height) // 2, (self.shape[1] - width) // 2
        stimulus[top : top + height, left : left + width] = face
        return stimulus


def stencil(
    face_shape: tuple[int, int],
    shape: tuple[int, int],
    oval: tuple[float, float] | None,
    feather: float,
) -> Stencil:
    """Centre an oval on the face, with an edge that falls as a raised cosine."""
    if oval is None:
        return Stencil(np.ones(face_shape, np.float32), None, shape)
    down, across = ((2 * np.arange(side) + 1) / side - 1 for side in face_shape)
    radius = np.hypot(down[:, None] / oval[1], across / oval[0])
    depth = np.clip((1 - radius) / feather, 0, 1) if feather else 1.0 * (radius <= 1)
    opening = np.flatnonzero(depth == 1)
    if len(opening) < 4:
        raise InvalidInputError(
            f"An oval with a feather of {feather:g} leaves none of the face untouched. "
            "Lessen the feather, or widen the oval."
        )
    return Stencil((0.5 - 0.5 * np.cos(np.pi * depth)).astype(np.float32), opening, shape)
