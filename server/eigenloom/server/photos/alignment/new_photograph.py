"""A photograph that is shown to a model: it may be a face already, or lack its landmark file."""

from collections.abc import Callable

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.formats.parts import PARTS, known_without
from eigenloom.server.photos.alignment.eyes import NoFaceError, find_eyes
from eigenloom.server.photos.alignment.landmarks import read_landmarks
from eigenloom.server.photos.alignment.preparation import (
    Preparation,
    PreparedFace,
    make_face,
    make_shaped_face,
)
from eigenloom.server.photos.alignment.template import check_points, find_landmarks
from eigenloom.server.photos.files.decoding import (
    LandmarkFileError,
    UnusableError,
    header_of,
    picture_of,
)
from eigenloom.server.photos.framing import Framing

_STILL_ALIGNED = 0.1  # of the eye distance; the pupils found in London's aligned faces stray 0.02

Placing = Callable[[bytes | Pixels, Preparation], PreparedFace]
"""Prepares a photograph that has no landmark file, by a template that came from such files."""


def prepare_face(
    photograph: bytes | Pixels,
    preparation: Preparation,
    *,
    name: str = "the photograph",
    landmarks: bytes | None = None,
    place_template: Placing | None = None,
    is_key: bool = False,
) -> PreparedFace:
    """Return the face of a photograph's file or pixels. Any thread may call this.

    `landmarks` is the content of its .tem or .pts file. Unless there is a template, an array of
    the face's shape is taken as an aligned face, and so is a file that seems to hold one.
    `is_key` says that it came with a mask of the aligned face's pixels, which settles that.
    """
    try:
        if not isinstance(photograph, bytes):
            _check_array(photograph)
            if photograph.shape == preparation.shape and not preparation.template:
                return PreparedFace(photograph)
        if preparation.template:
            return _face_for_template(photograph, preparation, landmarks, place_template)
        if isinstance(photograph, bytes):
            aligned = _already_aligned(photograph, preparation, landmarks is not None, is_key)
            if aligned is not None:
                return PreparedFace(aligned)
        face = make_face(photograph, preparation, landmarks=landmarks)
    except LandmarkFileError as error:
        raise InvalidInputError(f"{name} {error}. Mend or remove the landmark file.") from error
    except UnusableError as error:
        raise InvalidInputError(f"{name} {error}.") from error
    pixels = face.pixels
    if pixels.shape != preparation.shape:
        raise InvalidInputError(
            f"{name} is {pixels.shape[1]} x {pixels.shape[0]}, but the model learned photographs "
            f"of {preparation.size[0]} x {preparation.size[1]} as they were. Crop it to match "
            "them, or train with --align auto."
        )
    return face


def _already_aligned(
    file: bytes, preparation: Preparation, has_landmarks: bool, is_key: bool
) -> Pixels | None:
    """Return the pixels of a saved face or key; or None for a photograph that must be prepared."""
    size, is_rendered = header_of(file)
    if size != preparation.size:
        return None
    pixels = np.asarray(picture_of(file, colour=preparation.colour).image)
    if pixels.shape != preparation.shape:  # its EXIF data turned it
        return None
    if is_rendered or is_key:
        return pixels
    if preparation.align == "none" or has_landmarks:
        return None
    # In a key with a part blacked out, the eye finder would only guess.
    if any(not pixels[~known_without(pixels.shape, part)].any() for part in PARTS):
        return pixels
    try:
        eyes = find_eyes(file)[1]
    except NoFaceError:
        return pixels
    if preparation.had_face_sized:
        # It may be a learned photograph, and those were aligned however little that moved them.
        return None
    places = Framing.on_eyes(eyes, size, preparation.crop).from_photograph(eyes)
    moves = np.linalg.norm(eyes - places, axis=1) / np.linalg.norm(places[1] - places[0])
    return pixels if moves.mean() < _STILL_ALIGNED else None


def _face_for_template(
    photograph: bytes | Pixels,
    preparation: Preparation,
    file: bytes | None,
    place_template: Placing | None,
) -> PreparedFace:
    template = preparation.template
    assert template is not None
    if file is not None:
        given = read_landmarks(file)
        # A model that found its own landmarks has no use for another template's.
        if not template.is_found or len(given.points) == len(template.landmarks.points):
            check_points(given)
            return make_shaped_face(photograph, preparation, given, is_found=False)
    if template.is_found:
        return make_shaped_face(photograph, preparation, find_landmarks(photograph), is_found=True)
    if place_template is None:
        raise UnusableError("has no .tem or .pts file: give it one")
    return place_template(photograph, preparation)


def _check_array(pixels: Pixels) -> None:
    has_channels = pixels.ndim == 3 and pixels.shape[2] in (3, 4)
    if pixels.dtype != np.uint8 or not pixels.size or not (pixels.ndim == 2 or has_channels):
        raise UnusableError(
            f"is a {pixels.dtype} array of shape {pixels.shape}: give uint8 (H, W) or (H, W, 3)"
        )
