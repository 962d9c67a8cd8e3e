"""Whole pictures in each of the protocol's encodings."""

import io

import numpy as np
from google.protobuf.message import DecodeError

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.formats import png
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import residual
from eigenloom.wire.integers import DamagedFrameError

_JPEG_QUALITY = 80


def encode(picture: Pixels, encoding: int) -> bytes:
    """Pack an (H, W) or (H, W, 3) picture."""
    match encoding:
        case pb.ENCODING_RAW:
            return picture.tobytes()
        case pb.ENCODING_RESIDUAL:
            levels = picture.astype(np.int16)
            return residual.encode(levels, by_rows=True, by_green=True).SerializeToString()
        case pb.ENCODING_JPEG:
            return _jpeg(picture)
        case pb.ENCODING_PNG:
            return png.encode(picture)
    raise InvalidInputError(f"There is no encoding {encoding}.")


def decode(data: bytes, encoding: int, shape: tuple[int, ...]) -> Pixels:
    """Unpack a picture that must have `shape`. PNG is for other clients, and is not read here."""
    try:
        if encoding == pb.ENCODING_RESIDUAL:
            return residual.decode(pb.Residual.FromString(data), shape).astype(np.uint8)
        if encoding == pb.ENCODING_JPEG:
            return _from_jpeg(data, shape)
        return np.frombuffer(data, np.uint8).reshape(shape)
    except (ValueError, OSError, SyntaxError, DecodeError) as error:
        raise DamagedFrameError(error) from error


def _jpeg(picture: Pixels) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=_JPEG_QUALITY)
    return file.getvalue()


def _from_jpeg(data: bytes, shape: tuple[int, ...]) -> Pixels:
    from PIL.JpegImagePlugin import JpegImageFile

    image = JpegImageFile(io.BytesIO(data))  # only the header, so far
    if (image.height, image.width) != shape[:2]:
        raise DamagedFrameError("its JPEG is not the size of its picture")
    return np.asarray(image).reshape(shape)
