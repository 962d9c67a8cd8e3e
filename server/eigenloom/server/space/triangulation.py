"""The triangles that cover a face's frame, and how their vertices follow its landmarks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.space.warp import resample, warp_map

_SPACING = 1 / 9  # of the outer points, as a share of the frame's shorter side
_LEAST_AREA = 0.2  # that a triangle is left, as a share of its area at rest
_UNFOLDING_STEPS = 12


@dataclass(frozen=True, eq=False)
class Triangulation:
    """The vertices are the landmarks, then outer points that carry hair, ears and neck along.

    Those on the frame's border only slide along it, so a warp never reads beyond the picture.
    """

    size: tuple[int, int]  # the frame's width and height
    rest: Floats  # (m, 2) float64: the vertices of the mean shape
    following: Floats  # (2, m, k) float32: how far, in x and in y, each moves with each landmark
    triangles: NDArray[np.int32]  # (t, 3)

    @classmethod
    def around(cls, mean: Floats, size: tuple[int, int]) -> "Triangulation":
        """Triangulate a frame that holds the (k, 2) mean shape, or a part of it."""
        from scipy.interpolate import RBFInterpolator
        from scipy.spatial import Delaunay, KDTree

        spacing = _SPACING * min(size)
        # A landmark that has no room to move inside the frame only pulls on its neighbours.
        inside = np.flatnonzero((np.minimum(mean, size - mean) > spacing / 2).all(axis=1))
        across, down = (np.linspace(0, side, round(side / spacing) + 1) for side in size)
        grid = np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)
        held = (grid == 0) | (grid == size)
        clear = KDTree(mean[inside]).query(grid)[0] > 0.6 * spacing
        outer = grid[clear | held.any(axis=1)]
        rest = np.concatenate([mean[inside], outer])

        following = np.zeros((2, len(rest), len(mean)), np.float32)
        following[:, np.arange(len(inside)), inside] = 1
        for axis in range(2):
            anchors = np.concatenate([mean, grid[held[:, axis]]])
            # This kernel does not overshoot, and smoothing keeps one stray point from tugging.
            spread = RBFInterpolator(
                anchors, np.eye(len(anchors), len(mean)), kernel="linear", smoothing=spacing / 4
            )
            is_free = (outer[:, axis] > 0) & (outer[:, axis] < size[axis])
            following[axis, len(inside) :] = spread(outer) * is_free[:, None]
        return cls(size, rest, following, Delaunay(rest).simplices.astype(np.int32))

    def vertices(self, offsets: Floats) -> Floats:
        """Return the (m, 2) vertices of a face whose landmarks lie (k, 2) offsets from the mean."""
        moves = self.following @ offsets.T.astype(np.float32)[:, :, None]
        return self._unfolded(self.rest + moves[:, :, 0].T)

    def map_to(self, offsets: Floats) -> Floats:
        """Return the (H, W, 2) map that gives a texture the shape with these (k, 2) offsets."""
        return warp_map(self.rest, self.vertices(offsets), self._edges, self.size)

    def texture_of(self, face: Pixels, offsets: Floats) -> Pixels:
        """Warp a (H, W[, 3]) face, whose landmarks have (k, 2) offsets, to the mean shape."""
        return resample(face, warp_map(self.vertices(offsets), self.rest, self._edges, self.size))

    def _unfolded(self, vertices: Floats) -> Floats:
        """Nudge (m, 2) vertices apart where a triangle is crushed or has turned over.

        Lips that would pass through each other then close instead.
        """
        low, high = self._bounds
        points = np.ascontiguousarray(vertices.clip(low, high))
        positions = points.view(np.complex128)[:, 0]
        least = _LEAST_AREA * self._rest_areas
        for _ in range(_UNFOLDING_STEPS):
            lack = least - _areas(positions, self.triangles)
            crushed = np.flatnonzero(lack > least / 2)
            if not len(crushed):
                break
            corners = self.triangles[crushed]
            at = positions[corners]
            # Each corner adds area fastest by moving straight away from the opposite side.
            away = 1j * (at[:, [2, 0, 1]] - at[:, [1, 2, 0]])
            push = (lack - least / 2)[crushed] / (np.square(abs(away)).sum(axis=1) + 1e-9)
            np.add.at(positions, corners, away * push[:, None])
            points.clip(low, high, out=points)
        return points

    @cached_property
    def _bounds(self) -> tuple[Floats, Floats]:
        """The (m, 2) lowest and highest place of each vertex, which keep the border's on it."""
        far = np.array(self.size, float)
        return np.where(self.rest == far, far, 0), np.where(self.rest == 0, 0, far)

    @cached_property
    def _rest_areas(self) -> Floats:
        return _areas(self.rest[:, 0] + 1j * self.rest[:, 1], self.triangles)

    @cached_property
    def _edges(self) -> NDArray[np.int32]:
        sides = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        return np.unique(np.sort(sides, axis=1), axis=0)


def _areas(positions: NDArray[np.complexfloating], triangles: NDArray[np.int32]) -> Floats:
    """Return twice the (t,) areas of the triangles; negative for one that has turned over."""
    first, second, third = positions.take(triangles.T)
    return np.asarray(((second - first).conj() * (third - first)).imag)
