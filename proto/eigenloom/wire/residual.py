"""The lossless codec: a picture of integers that are mostly near 0."""

import math

import numpy as np

from eigenloom.arrays import Levels
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import integers

# Values go two to a byte, because a Huffman code spends at least one bit on a symbol and a good
# prediction leaves little more than that in a value.
_BIAS = 7
_ESCAPE = 15
_PAIRS = (np.arange(256)[:, None] >> [0, 4] & 15).astype(np.int16) - np.int16(_BIAS)


def encode(values: Levels, *, by_rows: bool = False, by_green: bool = False) -> pb.Residual:
    """Pack an (H, W) or (H, W, 3) picture, optionally predicted from its own rows or green."""
    by_green = by_green and values.ndim == 3
    flat = _predicted(values, by_rows, by_green)
    nibbles = np.zeros(len(flat) + len(flat) % 2, np.uint8)
    # Seen as unsigned, a value that is too small is too large, so one bound catches both.
    nibbles[: len(flat)] = (
        (flat + np.int16(_BIAS)).view(np.uint16).clip(np.uint16(0), np.uint16(_ESCAPE))
    )
    pairs = nibbles.view("<u2")
    return pb.Residual(
        nibbles=integers.compress((pairs | pairs >> 4).astype(np.uint8)),
        escapes=integers.pack_signed(flat[np.flatnonzero(nibbles == _ESCAPE)]),
        by_rows=by_rows,
        by_green=by_green,
    )


def decode(residual: pb.Residual, shape: tuple[int, ...]) -> Levels:
    size = math.prod(shape)
    pairs = integers.decompress(residual.nibbles, (size + 1) // 2)
    flat = _PAIRS.view(np.uint32).take(pairs).view(np.int16)[:size]
    escaped = np.flatnonzero(flat == _ESCAPE - _BIAS)
    escapes = integers.unpack_signed(residual.escapes, size)
    if len(flat) != size or len(escapes) != len(escaped):
        raise integers.DamagedFrameError("it does not fill its picture")
    flat[escaped] = escapes
    values = flat.reshape(shape)
    if residual.by_green and values.ndim == 3:
        green, hues = flat[: size // 3], flat[size // 3 :]
        values = np.stack([hues[0::2] + green, green, hues[1::2] + green], axis=1).reshape(shape)
    if residual.by_rows:
        np.cumsum(values, axis=0, dtype=np.int16, out=values)
    return values


def cost(values: Levels, *, by_rows: bool, by_green: bool) -> float:
    """Estimate, from a few rows, a number that rises with the size that `encode` would give."""
    height = len(values)
    upper = np.arange(height // 16, height - 1, height // 8 + 1)
    sample = values[upper + 1] - values[upper] if by_rows else values[upper]
    sample = _predicted(sample, False, by_green and values.ndim == 3)
    return float(np.log1p(np.abs(sample, dtype=np.float32)).sum())


def _predicted(values: Levels, by_rows: bool, by_green: bool) -> Levels:
    """Return what is left to code, flat."""
    if by_rows:
        values = np.concatenate([values[:1], values[1:] - values[:-1]])
    if not by_green:
        return values.reshape(-1)
    # Hues are far nearer 0 than brightness is, and get Huffman codes of their own by lying apart.
    red, green, blue = values.reshape(-1, 3).T
    flat = np.empty(values.size, np.int16)
    flat[: len(green)] = green
    np.subtract(red, green, out=flat[len(green) :: 2])
    np.subtract(blue, green, out=flat[len(green) + 1 :: 2])
    return flat
