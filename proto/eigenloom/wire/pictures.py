"""Whole pictures in each of the protocol's encodings."""

import io
import math

import numpy as np
import simplejpeg
from google.protobuf.message import DecodeError

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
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
            space, sampling = ("RGB", "420") if picture.ndim == 3 else ("GRAY", "Gray")
            return simplejpeg.encode_jpeg(  # type: ignore[no-any-return]
                np.atleast_3d(picture), _JPEG_QUALITY, space, sampling, fastdct=True
            )
        case pb.ENCODING_PNG:
            from PIL import Image

            file = io.BytesIO()
            Image.fromarray(picture).save(file, "PNG", compress_level=1)
            return file.getvalue()
    raise InvalidInputError(f"There is no encoding {encoding}.")


def decode(data: bytes, encoding: int, shape: tuple[int, ...]) -> Pixels:
    """Unpack a picture that must have `shape`. PNG is for other clients, and is not read here."""
    try:
        if encoding == pb.ENCODING_RESIDUAL:
            return residual.decode(pb.Residual.FromString(data), shape).astype(np.uint8)
        if encoding == pb.ENCODING_JPEG:
            # Given a buffer, the decoder refuses a picture that is larger.
            buffer = np.empty(math.prod(shape), np.uint8)
            space = "RGB" if len(shape) == 3 else "GRAY"
            picture: Pixels = simplejpeg.decode_jpeg(data, space, buffer=buffer)
            return picture.reshape(shape)
        return np.frombuffer(data, np.uint8).reshape(shape)
    except (ValueError, DecodeError) as error:
        raise DamagedFrameError(error) from error
