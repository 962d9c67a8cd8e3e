"""Entropy coding of bytes and small integers, by Zstandard."""

import threading
from typing import Any

import numpy as np
import zstandard
from numpy.typing import NDArray

from eigenloom.errors import EigenloomError
from eigenloom.v1 import faces_pb2 as pb

# These bytes are nearly noise: short repeats in them are chance, and cost more as matches than as
# Huffman codes. A tiny table finds only long runs, and quickly.
_PARAMETERS = zstandard.ZstdCompressionParameters(
    strategy=zstandard.STRATEGY_FAST, min_match=7, hash_log=6, window_log=17, write_content_size=1
)


class DamagedFrameError(EigenloomError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"A damaged frame came from the server: {cause}.")


class _Coders(threading.local):
    """A coder is slow to make, and cannot be shared between threads."""

    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(compression_params=_PARAMETERS)
        self.decompressor = zstandard.ZstdDecompressor()


_coders = _Coders()


def compress(values: NDArray[np.uint8]) -> bytes:
    return _coders.compressor.compress(np.ascontiguousarray(values).data)


def decompress(data: bytes, limit: int) -> NDArray[np.uint8]:
    """Return at most `limit` bytes. Data that holds more is refused before it is inflated."""
    try:
        if not 0 <= zstandard.frame_content_size(data) <= limit:
            raise DamagedFrameError("it would inflate beyond the size of its picture")
        return np.frombuffer(_coders.decompressor.decompress(data), np.uint8)
    except zstandard.ZstdError as error:
        raise DamagedFrameError(error) from error


def pack_counts(values: NDArray[np.integer[Any]]) -> pb.Integers:
    """Pack (n,) integers from 0 to 2**32 - 1."""
    if not len(values):
        return pb.Integers()
    width = max(1, (int(values.max()).bit_length() + 7) // 8)
    planes = values.astype("<u4").view(np.uint8).reshape(-1, 4).T
    return pb.Integers(planes=[compress(plane) for plane in planes[:width]])


def unpack_counts(packed: pb.Integers, limit: int) -> NDArray[np.int64]:
    """Return at most `limit` integers."""
    if len(packed.planes) > 4:
        raise DamagedFrameError("its integers are too wide")
    values = np.zeros(0, np.int64)
    for byte, data in enumerate(packed.planes):
        plane = decompress(data, limit).astype(np.int64)
        if byte and len(plane) != len(values):
            raise DamagedFrameError("its planes differ in length")
        values = values | plane << 8 * byte if byte else plane
    return values


def pack_signed(values: NDArray[np.integer[Any]]) -> pb.Integers:
    wide = values.astype(np.int64)
    return pack_counts((wide << 1) ^ (wide >> 63))


def unpack_signed(packed: pb.Integers, limit: int) -> NDArray[np.int64]:
    zigzag = unpack_counts(packed, limit)
    return (zigzag >> 1) ^ -(zigzag & 1)
