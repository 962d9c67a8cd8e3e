"""What every kind of model can do with weights."""

import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels

_MINIATURE_HEIGHTS = (64, 128)


class Unwarped(NamedTuple):
    """A face's texture, apart from its shape."""

    texture: Pixels  # (*shape): the face itself, if nothing warps
    landmarks: Floats | None  # (k, 2)


class Space(ABC):
    """A picture is a texture, which is linear in the weights, warped as some of them say.

    In a pixel model no weight warps, and the texture is the picture. Any thread may call any
    method. A face's `landmarks` are (k, 2) positions in its picture; pixel models ignore them.
    """

    shape: tuple[int, ...]  # of a picture: (H, W) or (H, W, 3)
    gain: float  # the length in `features` of one unit of weight

    @property
    @abstractmethod
    def rank(self) -> int:
        """How many weights a face has."""

    @property
    def size(self) -> int:
        """How many values a picture has."""
        return math.prod(self.shape)

    @property
    def work(self) -> int:
        """Roughly how many multiplications one picture takes."""
        return (self.rank + 20) * self.size

    @property
    def groups(self) -> Mapping[str, range]:
        """The indices of each kind of weight, where there is more than one kind."""
        return {}

    @property
    def warping(self) -> slice:
        """Which weights move the pixels."""
        return slice(0)

    def is_linear(self, direction: Floats) -> bool:
        """Say whether the picture moves along a straight line for this (rank,) change."""
        return not direction[self.warping].any()

    def landmarks(self, weights: Floats) -> Floats | None:
        """Return the (k, 2) landmarks in the picture of (rank,) weights, if the model has any."""
        return None

    @abstractmethod
    def levels(self, weights: Floats) -> float:
        """Return roughly the RMS grey levels by which adding (rank,) weights changes a picture."""

    @abstractmethod
    def features(self, faces: NDArray[Any], landmarks: Floats | None = None) -> Floats:
        """Return the (n, d) vectors, less the origin, that (n, *shape) faces are in this space."""

    @abstractmethod
    def weights_of(self, features: Floats) -> Floats:
        """Return the (n, rank) weights that account for most of (n, d) `features`."""

    def project(self, faces: NDArray[Any], landmarks: Floats | None = None) -> Floats:
        """Return the (n, rank) weights of (n, *shape) faces."""
        return self.weights_of(self.features(faces, landmarks))

    def unwarped(self, face: Pixels, landmarks: Floats | None) -> Unwarped:
        """Do the part of projecting a (*shape) face that needs no eigenvector."""
        return Unwarped(face, landmarks)

    @abstractmethod
    def project_each(self, faces: Sequence[Unwarped]) -> Floats:
        """Return the (n, rank) weights of a few faces, each to the bit as if alone."""

    @abstractmethod
    def gram(self, faces: Sequence[Unwarped]) -> Floats:
        """Return the (n, n) float64 dot products of some faces' `features`, in little memory."""

    @abstractmethod
    def features_of(self, weights: Floats) -> Floats:
        """Return the (n, d) `features` that (n, rank) weights account for."""

    @abstractmethod
    def texture(self, weights: Floats) -> Floats:
        """Return the (*shape) texture of (rank,) weights. It may be shared: do not write to it."""

    @abstractmethod
    def texture_change(self, direction: Floats) -> Floats:
        """Return a fresh (*shape) array of what a (rank,) change adds to any texture."""

    def warped(self, texture: Floats, weights: Floats) -> Floats:
        """Return a (*shape) texture in the shape of (rank,) weights: itself, if nothing warps."""
        return texture

    def change(self, direction: Floats, at: Floats | None = None) -> Floats:
        """Return the (*shape) values that an `is_linear` change adds to the picture of `at`.

        Only `at[self.warping]` matters.
        """
        change = self.texture_change(direction)
        return change if at is None else self.warped(change, at)

    def synthesize(self, weights: Floats, *, stretch: bool = False) -> Floats:
        """Return a fresh (*shape) float32 picture of (rank,) weights, neither rounded nor clipped.

        `stretch` leaves the origin out and spreads the rest from black to white.
        """
        if not stretch:
            return self.warped(self.texture(weights), weights)
        picture = self._departure(weights)
        darkest, lightest = float(picture.min()), float(picture.max())
        if darkest == lightest:
            return np.full_like(picture, 128)
        return (picture - darkest) / (lightest - darkest) * 255

    def render(self, weights: Floats, *, stretch: bool = False) -> tuple[Pixels, Floats]:
        """Return the (n, *shape) pictures of (n, rank) weights, and the (n,) shares clipped."""
        pictures = np.empty((len(weights), self.size), np.uint8)
        if stretch or len(weights) == 1:
            clipped: Floats = np.zeros(len(weights))
            for row, each in enumerate(weights):
                values = self.synthesize(each, stretch=stretch).reshape(1, -1)
                clipped[row : row + 1] = round_into(pictures[row : row + 1], values)
        else:
            clipped = self._render_batch(weights, pictures)
        return pictures.reshape(len(weights), *self.shape), clipped / self.size

    def miniature(self, height: int) -> "Space":
        """Return a space, only for drawing, whose pictures are these at `height` or taller.

        Shrinking is linear, so the eigenvectors are shrunk once, and not each picture.
        """
        rows = next((each for each in _MINIATURE_HEIGHTS if height <= each < self.shape[0]), None)
        if rows is None:
            return self
        made, making = self._miniatures
        with making:
            if rows not in made:
                larger = self.miniature(rows + 1)  # so the whole eigenvectors are read only once
                made[rows] = larger.shrunk(scaled_size(self.shape, rows))
        return made[rows]

    @abstractmethod
    def shrunk(self, size: tuple[int, int]) -> "Space":
        """Return a space whose pictures have this smaller width and height.

        Its eigenvectors are no longer orthonormal, so it draws truly but projects only roughly.
        """

    @abstractmethod
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return, by name, the arrays that decide the pictures, with `shape` and `gain`."""

    @abstractmethod
    def _departure(self, weights: Floats) -> Floats:
        """Return the (*shape) picture of how (rank,) weights depart from the origin."""

    @abstractmethod
    def _render_batch(self, weights: Floats, pictures: Pixels) -> Floats:
        """Fill (n, size) pictures from (n, rank) weights, and count each one's clipped values."""

    @cached_property
    def _miniatures(self) -> tuple[dict[int, "Space"], "threading.RLock"]:
        return {}, threading.RLock()


def scaled_size(shape: tuple[int, ...], height: int) -> tuple[int, int]:
    """Return the width and height of a (*shape) picture that is made `height` tall."""
    return max(1, round(shape[1] * height / shape[0])), height


def round_into(pixels: Pixels, values: Floats) -> Floats:
    """Round and clip (n, m) values into `pixels`, and count the clipped ones in each row."""
    np.rint(values, out=values)
    kept = values.clip(0, 255)
    pixels[:] = kept
    changed = kept != values
    # Each way is several times as quick as `count_nonzero(axis=1)`, for its shape.
    if values.shape[1] >= 1 << 12:
        return np.fromiter(map(np.count_nonzero, changed), float, len(values))
    return changed.view(np.uint8).sum(axis=1, dtype=np.uint16).astype(float)  # type: ignore[no-any-return,unused-ignore]
