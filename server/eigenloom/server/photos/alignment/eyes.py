"""Where a photograph's eyes are: finding them, and doubting positions that came with it."""

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.alignment.framing import as_complex
from eigenloom.server.photos.alignment.landmarks import Landmarks
from eigenloom.server.photos.files.decoding import (
    LandmarkFileError,
    Picture,
    UnusableError,
    picture_of,
)

_SEARCH_SIDE = 640
_SHARP_EYE_DISTANCE = 80  # pixels; the landmark models gain nothing from more
_DARK_PUPIL = 0.8  # of the cheek's brightness; open eyes are below 0.6, whatever the skin
_AGREEMENT = 0.12  # of the eye distance
_BETWEEN_WHITES = 0.85  # of the brightness on either side
_PLAINLY = 0.75
# Places, in eye distances from a pupil: itself, its cheek and its sides; a patch; nearby shifts.
_LANDINGS = [0, 0.3j, -0.14, 0.14]
_PATCH = [complex(x, y) / 50 for x in range(-2, 3) for y in range(-2, 3)]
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
    from eigenloom.server.photos.finding import mesh, search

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
    pupils = (as_complex(eyes) - complex(*picture.corner)) / picture.reduction
    across = pupils[1] - pupils[0]
    pixels = np.atleast_3d(np.asarray(picture.image))

    def brightness(shifts: ArrayLike) -> Floats:
        """Return the (4, n, 2) brightness of each pupil, its cheek and its two sides."""
        places = np.add.outer(np.add.outer(np.add.outer(_LANDINGS, shifts), [0, 1]), _PATCH)
        at = pupils[0] + places * across
        y, x = at.imag.astype(int), at.real.astype(int)
        patches = pixels[y.clip(0, pixels.shape[0] - 1), x.clip(0, pixels.shape[1] - 1)]
        return np.asarray(patches.mean(axis=(-2, -1)) + 0.5)

    def against_whites(shifts: ArrayLike) -> Floats:
        """Brows, lids and corners are dark too, but have no white on either side."""
        pupil, cheek, *sides = brightness(shifts)
        dark = (pupil < _DARK_PUPIL * cheek).all(axis=1)
        return np.where(dark, (pupil / np.minimum(*sides)).mean(axis=1), np.inf)

    # Narrow eyes show little white, so they pass unless a pair of pupils is plain to see nearby.
    (here,) = against_whites([0])
    if here < _BETWEEN_WHITES or (here < np.inf and against_whites(_NEARBY).min() >= _PLAINLY):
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
