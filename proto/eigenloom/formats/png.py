"""Lossless PNG files, written quickly.

Pillow tries five filters on each row and then searches for repeated strings, which a face does
not have. One filter and run lengths give much the same size in a fraction of the time.
"""

import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from eigenloom.arrays import Pixels

if TYPE_CHECKING:
    from PIL import Image

KEY = "eigenloom"
"""The text entry by which Eigenloom knows a picture that it made."""

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_AVERAGE_FILTER = 3
_COLOUR_TYPES = {1: 0, 3: 2}  # by the number of channels
# Where `encode` puts the width and height, the end of the header, and the data if there is no text.
_SIZE, _HEADER_END, _DATA = slice(16, 24), 33, slice(41, -16)


def encode(image: Pixels, text: str = "") -> bytes:
    """Return the file of an (H, W) or (H, W, 3) picture, with any ASCII `text` under `KEY`."""
    height, width, channels = np.atleast_3d(image).shape
    rows = image.reshape(height, -1)
    neighbours = np.zeros(rows.shape, np.uint16)
    neighbours[1:] = rows[:-1]
    neighbours[:, channels:] += rows[:, :-channels]
    neighbours >>= 1
    filtered = np.full((height, 1 + width * channels), _AVERAGE_FILTER, np.uint8)
    np.subtract(rows, neighbours.astype(np.uint8), out=filtered[:, 1:])
    deflater = zlib.compressobj(1, memLevel=9, strategy=zlib.Z_RLE)
    header = struct.pack(">IIBBBBB", width, height, 8, _COLOUR_TYPES[channels], 0, 0, 0)
    data = deflater.compress(filtered.data) + deflater.flush()
    entry = _chunk(b"tEXt", f"{KEY}\0{text}".encode("ascii")) if text else b""
    chunks = _chunk(b"IHDR", header), entry, _chunk(b"IDAT", data), _chunk(b"IEND", b"")
    return b"".join([_SIGNATURE, *chunks])


def animated(paths: Sequence[Path], delay_ms: int) -> Iterator[bytes]:
    """Yield the parts of an endless animation of files of one shape from `encode`, with no text.

    A frame is compressed as a still picture is, so each file's data is copied as it stands.
    """
    for number, path in enumerate(paths):
        file = path.read_bytes()
        data = file[_DATA]
        if not number:
            yield file[:_HEADER_END] + _chunk(b"acTL", struct.pack(">II", len(paths), 0))
        # Chunks are counted through the file, but the first frame's data takes no number.
        frame = max(2 * number - 1, 0), file[_SIZE], 0, 0, delay_ms, 1000, 0, 0
        yield _chunk(b"fcTL", struct.pack(">I8sIIHHBB", *frame))
        if number:
            yield _chunk(b"fdAT", struct.pack(">I", 2 * number) + data)
        else:
            yield _chunk(b"IDAT", data)
    yield _chunk(b"IEND", b"")


def read(path: Path) -> "Image.Image":
    from PIL import Image

    with Image.open(path, formats=["PNG"]) as picture:
        return picture.copy()


def _chunk(kind: bytes, data: bytes) -> bytes:
    checksum = zlib.crc32(data, zlib.crc32(kind))
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", checksum)
