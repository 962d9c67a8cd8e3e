"""Faces as a texture in the mean shape, warped to a shape of their own."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.space import Space, Unwarped, round_into
from eigenloom.server.space.triangulation import Triangulation
from eigenloom.server.space.warp import resample

_REMEMBERED_BYTES = 48 << 20  # of the newest textures, and as many maps
_WARP_WORK = 60  # multiplications for each value that take as long as the warp does
_BATCH_VALUES = 1 << 24
_LEAST_BATCH = 12  # textures in one product: with fewer, the time goes on reading the eigenvectors
_SHOWN_MOVE = 0.02  # of the frame's height: the farthest that the `stretch` tone moves a landmark


@dataclass(frozen=True, eq=False)
class ShapeSpace(Space):
    """The weights are the shape's, then the texture's.

    The gain of `shapes` makes the two kinds vary equally in total, so that both count in a
    distance.
    """

    shape: tuple[int, ...]
    shapes: FaceSpace  # its "pictures" are (k, 2) landmarks
    textures: FaceSpace
    triangulation: Triangulation
    gain: float = 1.0

    @property
    def rank(self) -> int:
        return self.shapes.rank + self.textures.rank

    @property
    def work(self) -> int:
        return self.textures.work + _WARP_WORK * self.size

    @property
    def groups(self) -> Mapping[str, range]:
        return {"shape": range(self.shapes.rank), "texture": range(self.shapes.rank, self.rank)}

    @property
    def warping(self) -> slice:
        return slice(self.shapes.rank)

    def landmarks(self, weights: Floats) -> Floats:
        return self.shapes.texture(weights[self.warping])

    def levels(self, weights: Floats) -> float:
        # Faces differ about as visibly in shape as in texture, which is how the two are scaled.
        return self.textures.levels(weights)

    def features(self, faces: Pixels, landmarks: Floats | None = None) -> Floats:
        points = self._checked(landmarks)
        textures = np.stack([each.texture for each in map(self.unwarped, faces, points)])
        offsets = self.shapes.features(points) / np.float32(self.shapes.gain)
        return np.hstack([offsets, self.textures.features(textures)])

    def weights_of(self, features: Floats) -> Floats:
        offsets, textures = np.hsplit(features, [self.shapes.size])
        shapes = self.shapes.weights_of(offsets * np.float32(self.shapes.gain))
        return np.hstack([shapes, self.textures.weights_of(textures)])

    def unwarped(self, face: Pixels, landmarks: Floats | None) -> Unwarped:
        offsets = self.shapes.features(self._checked(landmarks)[None]).reshape(-1, 2)
        return Unwarped(self.triangulation.texture_of(face, offsets), landmarks)

    def project_each(self, faces: Sequence[Unwarped]) -> Floats:
        shapes = [self.shapes.project(self._checked(face.landmarks)[None]) for face in faces]
        return np.hstack([np.vstack(shapes), self.textures.project_each(faces)])

    def gram(self, faces: Sequence[Unwarped]) -> Floats:
        points = np.array([self._checked(face.landmarks) for face in faces])
        offsets = self.shapes.features(points).astype(float) / self.shapes.gain
        return np.asarray(offsets @ offsets.T + self.textures.gram(faces))

    def features_of(self, weights: Floats) -> Floats:
        offsets = self.shapes.features_of(weights[:, self.warping] / self.shapes.gain)
        return np.hstack([offsets, self.textures.features_of(weights[:, self.shapes.rank :])])

    def texture(self, weights: Floats) -> Floats:
        return self._texture(weights[self.shapes.rank :].astype(np.float32).tobytes())

    def texture_change(self, direction: Floats) -> Floats:
        return self.textures.texture_change(direction[self.shapes.rank :])

    def warped(self, texture: Floats, weights: Floats) -> Floats:
        return resample(texture, self._map(weights[self.warping].astype(np.float32).tobytes()))

    def shrunk(self, size: tuple[int, int]) -> "ShapeSpace":
        textures, whole = self.textures.shrunk(size), self.triangulation
        scale = np.tile(np.divide(size, whole.size, dtype=np.float32), self.shapes.shape[0])
        origin, eigenvectors = self.shapes.origin * scale, self.shapes.eigenvectors * scale
        shapes = replace(self.shapes, origin=origin, eigenvectors=eigenvectors)
        # Dividing first leaves the border's vertices exactly on it.
        triangulation = replace(whole, size=size, rest=whole.rest / whole.size * size)
        return ShapeSpace(textures.shape, shapes, textures, triangulation)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {
            **self.textures.arrays(),
            **{f"shape_{name}": values for name, values in self.shapes.arrays().items()},
            "shape_gain": np.array([self.shapes.gain], "<f8"),
            "vertices": np.ascontiguousarray(self.triangulation.rest, "<f8"),
            "following": np.ascontiguousarray(self.triangulation.following, "<f4"),
            "triangles": np.ascontiguousarray(self.triangulation.triangles, "<i4"),
        }

    @classmethod
    def from_arrays(
        cls, shape: tuple[int, ...], arrays: Mapping[str, NDArray[Any]]
    ) -> "ShapeSpace":
        rest, following = arrays["vertices"], arrays["following"]
        mean, eigenvectors = arrays["shape_origin"], arrays["shape_eigenvectors"]
        return cls(
            shape,
            FaceSpace((following.shape[2], 2), mean, eigenvectors, float(arrays["shape_gain"][0])),
            FaceSpace(shape, arrays["origin"], arrays["eigenvectors"], 1.0),
            Triangulation((shape[1], shape[0]), rest, following, arrays["triangles"]),
        )

    def _checked(self, landmarks: Floats | None) -> Floats:
        if landmarks is None or landmarks.shape[-2:] != self.shapes.shape:
            raise InvalidInputError(
                f"A shape model needs {self.shapes.shape[0]} landmarks with each face."
            )
        return landmarks

    def _departure(self, weights: Floats) -> Floats:
        """Add to the texture's change the light and dark that the shape's makes in the mean face.

        That is measured over a move of one visible size, so that it looks alike at any scale.
        """
        departure = self.texture_change(weights)
        offsets = self.shapes.texture_change(weights[self.warping])
        move = float(np.hypot(*offsets.T).max())
        if move > 1e-20:
            scale = _SHOWN_MOVE * self.shape[0] / move
            mean = self.textures.origin.reshape(self.shape)
            there, back = (self.triangulation.map_to(offsets * by) for by in (scale, -scale))
            departure += (resample(mean, there) - resample(mean, back)) / (2 * scale)
        return departure

    def _render_batch(self, weights: Floats, pictures: Pixels) -> Floats:
        clipped = np.zeros(len(weights))
        step = max(_LEAST_BATCH, _BATCH_VALUES // self.size)
        for first in range(0, len(weights), step):
            textures = self.textures.features_of(weights[first : first + step, self.shapes.rank :])
            for row, texture in enumerate(textures, first):
                texture += self.textures.ground
                values = self.warped(texture.reshape(self.shape), weights[row]).reshape(1, -1)
                clipped[row : row + 1] = round_into(pictures[row : row + 1], values)
        return clipped

    # A drag of a shape slider keeps its texture, and one of a texture slider its map.

    @cached_property
    def _texture(self) -> Callable[[bytes], Floats]:
        return self._remembering(self.textures.texture)

    @cached_property
    def _map(self) -> Callable[[bytes], Floats]:
        shapes, triangulation = self.shapes, self.triangulation
        return self._remembering(lambda weights: triangulation.map_to(shapes.change(weights)))

    def _remembering(self, make: Callable[[Floats], Floats]) -> Callable[[bytes], Floats]:
        @lru_cache(maxsize=min(max(2, _REMEMBERED_BYTES // (4 * self.size)), 64))
        def made(weights: bytes) -> Floats:
            values = make(np.frombuffer(weights, np.float32))
            values.flags.writeable = False
            return values

        return made
