"""The products that fitting needs, each made one block of the faces at a time.

The block functions are pure, so they give the same result here and on a cluster.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.threads import map_ahead

Rows: TypeAlias = Pixels | Floats
"""An (n, d) matrix with one face in each row."""

Progress: TypeAlias = Callable[[Iterator[Any], str, int], Iterable[Any]]
"""Passes on some steps, given what they do and how many there are, and may show them."""

Result = TypeVar("Result")

BLOCK_VALUES = 1 << 25

FEW_FACES = 128
"""So few make many short products. BLAS's threads gain little on those, and on a busy machine they
spin for several times as long as the work takes."""

_TILE_WIDTH = 4096
_MID_GREY = 128

# float32 is twice as fast as float64, and holds every whole number up to this one exactly.
_EXACT_FLOAT32 = 1 << 24


@dataclass(frozen=True, eq=False)
class Blocks:
    """The chosen rows of a matrix, cut into blocks that are read only when they are needed."""

    rows: Rows
    chosen: NDArray[np.intp] | None = None  # all the rows, if None
    whole_rows: bool = False  # otherwise a block holds some columns of every chosen row

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows if self.chosen is None else self.chosen), self.rows.shape[1]

    @property
    def spans(self) -> list[slice]:
        """Which rows or columns each block holds."""
        across, along = self.shape[::-1] if self.whole_rows else self.shape
        step = max(1, BLOCK_VALUES // (across * self.rows.itemsize))
        if step > _TILE_WIDTH:
            step -= step % _TILE_WIDTH
        return [slice(start, start + step) for start in range(0, along, step)]

    def __iter__(self) -> Iterator[Rows]:
        for span in self.spans:
            if self.whole_rows:
                yield self.rows[span if self.chosen is None else self.chosen[span]]
            else:
                yield self.rows[slice(None) if self.chosen is None else self.chosen, span]


class Workers:
    """Runs block functions in this process: each on every core or, for few faces, side by side."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress

    def map(
        self, stage: str, function: Callable[..., Result], blocks: Blocks, *shared: Any
    ) -> Iterable[Result]:
        """Yield `function(block, *shared)` for each block, in order."""
        results = self._results(function, blocks, shared)
        return self._progress(results, stage, len(blocks.spans)) if self._progress else results

    def sum(
        self, stage: str, function: Callable[..., Floats], blocks: Blocks, *shared: Any
    ) -> Floats:
        """Return the float64 sum of `function(block, *shared)` over the blocks."""
        results = iter(self.map(stage, function, blocks, *shared))
        total = np.asarray(next(results), np.float64)
        for result in results:
            total += result
            del result  # Or it would stay in memory while the next is made.
        return total

    def _results(
        self, function: Callable[..., Result], blocks: Blocks, shared: tuple[Any, ...]
    ) -> Iterator[Result]:
        if blocks.shape[0] <= FEW_FACES and len(blocks.spans) > 1:
            return map_ahead(lambda block: function(block, *shared), blocks)
        return (function(block, *shared) for block in blocks)


def gram_block(block: Rows) -> Floats:
    """Return the (n, n) float64 dot products of an (n, m) block's rows; exact for uint8."""
    count, width = block.shape
    gram = np.zeros((count, count))
    if block.dtype != np.uint8:
        for _, tile in _tiles(block, np.float64(0)):
            gram += tile @ tile.T
        return gram
    product = np.empty((count, count), np.float32)
    sums = np.zeros(count)
    for _, tile in _tiles(block, np.float32(_MID_GREY)):
        for part in _exact_parts(tile):
            gram += np.matmul(part, part.T, out=product)
        sums += np.einsum("ij->i", tile)
    restored = _MID_GREY * (sums + _MID_GREY * width / 2)
    gram += restored
    gram += restored[:, None]
    return gram


def gram_times_block(block: Rows, vectors: Floats) -> Floats:
    """Return (k, n) `vectors` times the Gram matrix of an (n, m) block, without making it."""
    # The mean face dwarfs the differences between faces, so it alone is carried in float64.
    mean = block.mean(axis=0, dtype=np.float64)
    centred = np.subtract(block, mean.astype(np.float32), dtype=np.float32)
    combined = vectors.astype(np.float32) @ centred
    product = (combined @ centred.T).astype(np.float64)
    sums = vectors.sum(axis=1)
    product += np.outer(sums, np.einsum("ij,j->i", centred, mean) + mean @ mean)
    product += (combined @ mean)[:, None]
    return np.asarray(product)


def combine_block(block: Rows, coefficients: Floats) -> Floats:
    """Return the (k, m) float32 sums of an (n, m) block's rows, by (k, n) coefficients."""
    combined = np.empty((len(coefficients), block.shape[1]), np.float32)
    if block.dtype != np.uint8:
        combined[:] = coefficients @ block
        return combined
    single = coefficients.astype(np.float32)
    for span, tile in _tiles(block, np.float32(_MID_GREY)):
        np.matmul(single, tile, out=combined[:, span])
    combined += (_MID_GREY * coefficients.sum(axis=1, keepdims=True)).astype(np.float32)
    return combined


def scatter_block(block: Rows, origin: Floats | None) -> Floats:
    """Return the (d, d) summed outer products of (m, d) rows less `origin`, or of unit length."""
    values = np.array(block, np.float64)
    if origin is None:
        values /= np.sqrt(squares_block(values))[:, None]
    else:
        values -= origin
    return values.T @ values


def squares_block(block: Rows) -> Floats:
    """Return the (n,) float64 squared lengths of an (n, m) block's rows."""
    return np.asarray(np.einsum("ij,ij->i", block, block, dtype=np.float64))


def _exact_parts(tile: Floats) -> Iterator[Floats]:
    """Halve an (n, m) tile of whole numbers until float32 multiplies it without rounding.

    No partial sum of a dot product of two rows exceeds the larger of their squared lengths.
    """
    if np.einsum("ij,ij->i", tile, tile).max() < _EXACT_FLOAT32:
        yield tile
    else:
        for half in np.array_split(tile, 2, axis=1):
            yield from _exact_parts(half)


def _tiles(block: Rows, less: np.floating[Any]) -> Iterator[tuple[slice, Floats]]:
    """Yield the block's columns `less` a number, as its type, in tiles that share one buffer."""
    buffer = np.empty((len(block), min(_TILE_WIDTH, block.shape[1])), less.dtype)
    for left in range(0, block.shape[1], _TILE_WIDTH):
        span = slice(left, left + _TILE_WIDTH)
        tile = buffer[:, : block[:, span].shape[1]]
        np.subtract(block[:, span], less, out=tile, dtype=less.dtype)
        yield span, tile
