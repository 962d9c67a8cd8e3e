"""A picture that travels uncompressed, with its shape."""

import math

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.v1 import faces_pb2 as pb


def pack_picture(pixels: Pixels) -> pb.Picture:
    return pb.Picture(pixels=pixels.tobytes(), shape=pixels.shape)


def unpack_picture(picture: pb.Picture | pb.Photograph) -> Pixels:
    shape, pixels = tuple(picture.shape), picture.pixels
    if len(shape) not in (2, 3) or math.prod(shape) != len(pixels):
        raise InvalidInputError(f"{len(pixels)} bytes are not a picture of shape {shape[:4]}.")
    return np.frombuffer(pixels, np.uint8).reshape(shape).copy()
