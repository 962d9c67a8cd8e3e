"""The lossy codec: quantised cosine transforms of blocks, which decode to the same bits anywhere.

An exact frame can therefore be coded against a lossy one, which is not safe with JPEG. It also
takes signed values of any range, needs no header, and meets a stated error.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import integers

BLOCK = 16
# The bases are whole multiples of 1 / _UNIT, and coefficients are whole numbers below 2**20. Every
# partial sum then fits a float64 exactly, so no BLAS's order of adding can change the result.
_UNIT = 4096
_STRIP_VALUES = 50_000
# Rounding toward 0 saves more bytes than it adds error.
_ROUNDING = 0.36
# The steps to try, as multiples of the error allowed. The last meets it for any picture. The
# first is no coarser because a faint picture would meet the error by vanishing.
_STEPS = (6.7, 5.6, 4.7, 4.0, 3.3, 2.7, 2.1, 1.5)


@dataclass(frozen=True)
class _Grid:
    """How pictures of one shape are cut into blocks."""

    down: int  # blocks
    across: int
    columns: Floats  # (BLOCK, BLOCK): the basis down a block
    rows: Floats  # (span, span): the basis along a block's row, colours included
    bands: NDArray[np.intp]  # (BLOCK * span,): a block's coefficients, in scan order
    ranks: NDArray[np.intp]  # the inverse of `bands`

    @property
    def span(self) -> int:
        return len(self.rows)

    @property
    def strips(self) -> list[slice]:
        """Runs of block rows that are small enough to stay in cache."""
        size = max(1, _STRIP_VALUES // (BLOCK * self.across * self.span))
        return [slice(top, top + size) for top in range(0, self.down, size)]


def _cosines(size: int) -> Floats:
    """Return the orthonormal DCT-II, a frequency in each row."""
    basis = np.cos(np.outer(np.arange(size), np.arange(size) + 0.5) * np.pi / size)
    return basis / np.linalg.norm(basis, axis=1, keepdims=True)  # type: ignore[no-any-return]


@lru_cache(maxsize=16)
def _grid(shape: tuple[int, ...]) -> _Grid:
    channels = math.prod(shape[2:])
    # Across red, green and blue, the same transform separates brightness from two hues.
    bases = _cosines(BLOCK), np.kron(_cosines(BLOCK), _cosines(channels))
    columns, rows = (np.rint(basis * _UNIT) / _UNIT for basis in bases)
    u, v, colour = np.indices((BLOCK, BLOCK, channels)).reshape(3, -1)
    bands = np.lexsort((u, u + v, colour))
    return _Grid(
        -(-shape[0] // BLOCK), -(-shape[1] // BLOCK), columns, rows, bands, np.argsort(bands)
    )


def encode(picture: Floats, error: float) -> pb.Spectrum:
    """Pack an (H, W) or (H, W, 3) picture, to a root-mean-square error of at most `error`."""
    grid = _grid(picture.shape)
    height, width = picture.shape[:2]
    margins = [(0, -height % BLOCK), (0, -width % BLOCK), (0, 0)][: picture.ndim]
    padded = np.pad(picture, margins, "edge") if height % BLOCK or width % BLOCK else picture
    blocks = padded.reshape(grid.down, BLOCK, -1)
    columns, rows = grid.columns.astype(np.float32), grid.rows.T.astype(np.float32)

    # Most coefficients are 0 at every step, so the search looks only at the others.
    budget, places, sizes = error**2 * picture.size, [], []
    for strip in grid.strips:
        transform = ((columns @ blocks[strip]).reshape(-1, grid.span) @ rows).reshape(-1)
        found = np.flatnonzero(np.abs(transform) >= (1 - _ROUNDING) * _STEPS[-1] * error)
        places.append(found + strip.start * blocks[0].size)
        sizes.append(transform[found])
        transform[found] = 0
        budget -= float(transform @ transform)
    where, large = np.concatenate(places), np.concatenate(sizes)
    for multiple in _STEPS:
        step = np.float32(multiple * error)
        values = np.trunc(large / step + np.copysign(np.float32(_ROUNDING), large))
        lost = large - values * step
        if lost @ lost <= budget:
            break

    kept = np.flatnonzero(values != 0)  # several times as quick as testing the floats
    down, u, across, v = np.unravel_index(where[kept], (grid.down, BLOCK, grid.across, grid.span))
    scan = (grid.ranks[u * grid.span + v] * grid.down + down) * grid.across + across
    order = np.argsort(scan)
    return pb.Spectrum(
        step=float(step),
        gaps=integers.pack_counts(np.diff(scan[order], prepend=-1) - 1),
        values=integers.pack_signed(values[kept[order]].astype(np.int32)),
    )


def decode(spectrum: pb.Spectrum, shape: tuple[int, ...]) -> Floats:
    """Return the float32 picture."""
    grid = _grid(shape)
    size = len(grid.bands) * grid.down * grid.across
    scan = np.cumsum(integers.unpack_counts(spectrum.gaps, size) + 1) - 1
    values = integers.unpack_signed(spectrum.values, size)
    if len(scan) != len(values) or scan.max(initial=0) >= size:
        raise integers.DamagedFrameError("its coefficients do not fit its picture")
    rank, down, across = np.unravel_index(scan, (len(grid.bands), grid.down, grid.across))
    u, v = np.divmod(grid.bands[rank], grid.span)
    padded = np.empty((grid.down, BLOCK, grid.across * grid.span), np.float32)
    for strip in grid.strips:
        inside = np.flatnonzero((down >= strip.start) & (down < strip.stop))
        used = u[inside].max(initial=0) + 1  # smooth pictures leave the higher frequencies empty
        transform = np.zeros((len(padded[strip]), used, grid.across, grid.span))
        transform[down[inside] - strip.start, u[inside], across[inside], v[inside]] = values[inside]
        # Many small products, for which a client's BLAS wakes no threads: they come late.
        along = (transform @ grid.rows).reshape(len(transform), used, -1)
        padded[strip] = grid.columns[:used].T @ along
        padded[strip] *= np.float32(spectrum.step)
    picture = padded.reshape(grid.down * BLOCK, -1, *shape[2:])
    return np.ascontiguousarray(picture[: shape[0], : shape[1]])
