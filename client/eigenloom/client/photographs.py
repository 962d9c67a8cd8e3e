"""A user's photograph, made ready to send. The server decodes and aligns it."""

import os
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import LANDMARK_SUFFIXES, readable_name, user_path
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits

Photograph: TypeAlias = str | os.PathLike[str] | ArrayLike

CALLS_AT_ONCE = 4
"""How many photographs of a set to have under way, which keeps a distant server busy."""

PROJECTIONS_AT_ONCE = 16
"""The same for projecting, which the server does faster in groups."""

SMALL_BYTES = 1 << 20
"""Of larger photographs only `CALLS_AT_ONCE` are sent, or on a slow link all would be late."""

_LANDMARK_SUFFIXES = (*LANDMARK_SUFFIXES, *map(str.upper, LANDMARK_SUFFIXES))


def pack_photograph(photograph: Photograph, model: pb.ModelChoice) -> pb.Photograph:
    if isinstance(photograph, str | os.PathLike):
        path = user_path(photograph)
        beside = (path.with_name(path.stem + suffix) for suffix in _LANDMARK_SUFFIXES)
        file = _read(path)
        landmarks = next((_read(other) for other in beside if other.is_file()), b"")
        return pb.Photograph(
            model=model, file=file, landmarks=landmarks, name=readable_name(path.name)
        )
    if getattr(photograph, "mode", "L") not in ("L", "RGB"):  # a Pillow image
        raise InvalidInputError("That image's values are not grey or RGB. Give its path instead.")
    pixels = _pixels(np.asarray(photograph))
    return pb.Photograph(model=model, pixels=pixels.tobytes(), shape=pixels.shape)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.MESSAGE_BYTES:
            raise InvalidInputError(f"{path} is over {limits.MESSAGE_BYTES >> 20} MiB, the limit.")
        return path.read_bytes()
    except OSError as error:
        raise InvalidInputError(f"{path} cannot be read: {error.strerror}.") from error


def _pixels(array: np.typing.NDArray[np.generic]) -> np.typing.NDArray[np.uint8]:
    if array.dtype.kind not in "uif" or array.ndim not in (2, 3) or not array.size:
        raise InvalidInputError(
            f"A photograph is a path, or an (H, W) or (H, W, 3) array of grey levels; this is "
            f"{array.dtype} of shape {array.shape}."
        )
    if array.dtype == np.uint8:
        return array.astype(np.uint8, copy=False)
    values = array.astype(np.float32)
    darkest, lightest = values.min(), values.max()
    # Floats from 0 to 1 are the other common convention, and would pass as a black picture.
    if not (darkest >= 0 and lightest <= 255) or (array.dtype.kind == "f" and 0 < lightest <= 1):
        raise InvalidInputError(
            f"The photograph's values run from {darkest:g} to {lightest:g}. Scale them to 0-255."
        )
    return np.rint(values).astype(np.uint8)
