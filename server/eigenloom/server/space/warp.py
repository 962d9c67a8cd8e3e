"""The piecewise-affine warp. Positions count from the top left corner of the first pixel."""

from functools import cache
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels

Picture = TypeVar("Picture", Floats, Pixels)

# Faces are warped on every core at once, where OpenCV's own threads would only compete.
cv2.setNumThreads(0)


def warp_map(
    source: Floats, target: Floats, edges: NDArray[np.int32], size: tuple[int, int]
) -> Floats:
    """Return the (H, W, 2) place that each pixel comes from, as `resample` takes it.

    The (m, 2) vertices move from `source` to `target`, and their triangles, which have these
    (e, 2) edges, cover the frame. Along a row of pixels the warp is linear from one edge to the
    next, so it is interpolated between the row's crossings. No pixel is tested against a
    triangle, and so none can be missed, even where triangles fold over.
    """
    width, height = size
    downward = target[edges[:, 0], 1] <= target[edges[:, 1], 1]
    upper, lower = np.where(downward[:, None], edges, edges[:, ::-1]).T
    x, y = target[:, 0], target[:, 1] - 0.5
    first, last = np.ceil(y[upper]), np.ceil(y[lower])
    counts = (last - first).astype(np.intp)
    drop = np.maximum(y[lower] - y[upper], 1e-9)
    rows_down = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)

    def at_crossings(values: NDArray[Any]) -> NDArray[Any]:
        slope = (values[lower] - values[upper]) / drop
        crossings = np.repeat(slope, counts)
        crossings *= rows_down
        crossings += np.repeat(values[upper] + slope * (first - y[upper]), counts)
        return crossings

    # The rows are laid end to end, a pixel apart, so that one interpolation does them all.
    along = at_crossings(x + y * (width + 1))
    places = at_crossings(source[:, 0] - 0.5 + 1j * (source[:, 1] - 0.5))
    order = along.argsort()
    found = np.interp(_pixel_centres(size), along[order], places[order])
    return np.asarray(found, np.complex64).view(np.float32).reshape(height, width, 2)


def resample(picture: Picture, places: Floats) -> Picture:
    """Return a (H, W[, 3]) picture's values at (H, W, 2) places, by cubic interpolation."""
    places_x_y: Any = places  # one map of pairs, which OpenCV's stubs do not allow for
    moved = cv2.remap(picture, places_x_y, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(moved)


def shrink(pictures: Floats, size: tuple[int, int]) -> Floats:
    """Return (n, H, W[, 3]) float32 pictures at a smaller width and height, by averaging."""
    small = np.empty((len(pictures), *size[::-1], *pictures.shape[3:]), np.float32)
    for picture, place in zip(pictures, small, strict=True):
        cv2.resize(picture, size, place, interpolation=cv2.INTER_AREA)
    return small


@cache
def _pixel_centres(size: tuple[int, int]) -> Floats:
    width, height = size
    return (np.arange(height)[:, None] * (width + 1) + np.arange(width) + 0.5).ravel()
