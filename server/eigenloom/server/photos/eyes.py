"""Where a photograph's eyes are: finding them, and doubting positions that came with it."""

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.decoding import LandmarkFileError, Picture, UnusableError, picture_of
from eigenloom.server.photos.framing import as_complex
from eigenloom.server.photos.landmarks import Landmarks

_SEARCH_SIDE = 640
_SHARP_EYE_DISTANCE = 80  # pixels; the landmark models gain nothing from more
_DARK_PUPIL = 0.8  # of the cheek's brightness; open eyes are below 0.6, whatever the skin
_AGREEMENT = 0.12  # of the eye distance
_BETWEEN_WHITES = 0.85  # of the brightness on either side
_PLAINLY = 0.75
_NEARBY = [
    shift
    for x in range(-4, 5)
    for y in range(-7, 8)
    if abs(shift := complex(x, y) / 20) > _AGREEMENT
]


class NoFaceError(UnusableError):
    """A sound photograph in which no face was found."""


def find_eyes(photograph: bytes | Pixels) -> tuple[Landmarks, Floats, Picture]:
    """Return the one face's mesh and (2, 2) pupils, and the grey picture that showed them."""
    from eigenloom.server.photos import mesh, search

    # In grey, so that a colour photograph and its grey copy are aligned alike.
    picture = picture_of(photograph, colour=False, reduction=8, side=_SEARCH_SIDE)
    points = search.only_face(picture)
    if points is None and picture.reduction > 1:
        picture = picture_of(photograph, colour=False, reduction=picture.reduction / 4)
        points = search.only_face(picture)
    if points is None:
        raise NoFaceError("shows no face that could be found")
    reduction = mesh.eye_distance(points) / _SHARP_EYE_DISTANCE
    if picture.reduction > max(reduction, 1):
        picture = picture_of(photograph, colour=False, reduction=reduction)
    points = mesh.settle_mesh(picture, points)
    return Landmarks(points), mesh.find_pupils(picture, points), picture


def check_in_frame(eyes: Floats, size: tuple[int, int]) -> None:
    """Refuse (2, 2) eye positions that cannot be pixels of a photograph of this size."""
    if (eyes < 0).any() or (eyes > size).any():
        raise UnusableError(
            f"is {size[0]} x {size[1]}, but its eyes are given at {_stated(eyes)}: "
            "give the positions for this size"
        )
    if np.linalg.norm(eyes[1] - eyes[0]) < 2:
        raise UnusableError(f"has its eyes given at {_stated(eyes)}: give them in pixels")


def check_on_face(eyes: Floats, picture: Picture, photograph: bytes | Pixels) -> None:
    """Refuse a landmark file's (2, 2) pupils if the face is elsewhere, as after a resize.

    Searching costs ten times what aligning does, so it is spent only where they do not look right.
    """
    left, right = (as_complex(eyes) - complex(*picture.corner)) / picture.reduction
    across = right - left
    reach = max(0.05 * abs(across), 1)

    def brightness(at: complex) -> float:
        box = (at.real - reach, at.imag - reach, at.real + reach, at.imag + reach)
        return float(np.mean(np.asarray(picture.image.crop(box)))) + 0.5

    def dark(shift: complex) -> bool:
        both = left + shift * across, right + shift * across
        return all(brightness(eye) < _DARK_PUPIL * brightness(eye + 0.3j * across) for eye in both)

    def against_whites(shift: complex) -> float:
        """Brows, lids and corners are dark too, but have no white on either side."""
        both, aside = (left + shift * across, right + shift * across), 0.14 * across
        ratios = [brightness(e) / min(brightness(e - aside), brightness(e + aside)) for e in both]
        return sum(ratios) / 2

    # Narrow eyes show little white, so they pass unless a pair of pupils is plain to see nearby.
    if dark(0) and (
        against_whites(0) < _BETWEEN_WHITES
        or not any(dark(shift) and against_whites(shift) < _PLAINLY for shift in _NEARBY)
    ):
        return
    try:
        _, found, _ = find_eyes(photograph)
    except UnusableError:
        return  # a drawing, an animal or a crowd: the file knows better
    if np.linalg.norm(found - eyes, axis=1).mean() > _AGREEMENT * np.linalg.norm(eyes[1] - eyes[0]):
        raise LandmarkFileError(
            f"has its eyes at {_stated(found.round())}, but its landmark file puts them at "
            f"{_stated(eyes)}"
        )


def _stated(eyes: Floats) -> str:
    return " and ".join(f"({x:g}, {y:g})" for x, y in eyes)
