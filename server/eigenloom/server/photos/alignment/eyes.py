"""Where a photograph's eyes are: finding them, and doubting positions that came with it."""

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.alignment.landmarks import Landmarks
from eigenloom.server.photos.files.decoding import (
    LandmarkFileError,
    Picture,
    UnusableError,
    picture_of,
)
from eigenloom.server.photos.framing import Framing, as_complex

_SEARCH_SIDE = 640
_SHARP_EYE_DISTANCE = 80  # pixels; the landmark models gain nothing from more
_AGREEMENT = 0.08  # of the eye distance; London's files are within 0.02 of the found pupils

# The quick look at given pupils. Lengths are in pixels of a cut-out in which they are 40 apart.
_APART, _TO_WHITE, _TO_CHEEK = 40, 5, 10
_NEAR, _FAR = 2, 14  # how far from its given place a pupil may be, and how far rivals are sought
_IS_NEAR = np.hypot(*np.mgrid[-_FAR : _FAR + 1, -_FAR : _FAR + 1]) <= _NEAR
_LEAST_DARKNESS = 0.7  # of a pupil, in log brightness below its whites and its cheek together
_OF_THE_DARKEST = 0.85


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
    """Refuse a landmark file's (2, 2) pupils if the face is elsewhere, as after a crop.

    Searching costs ten times what aligning does, so it is spent only where they do not look right.
    """
    if _look_like_pupils(eyes, picture):
        return
    from eigenloom.server.photos.finding.mesh import eye_middles

    try:
        mesh, found, _ = find_eyes(photograph)
    except UnusableError:
        return  # a drawing, an animal or a crowd: the file knows better
    # Some templates mark the middles of the eyes, which a glance aside moves the pupils from.
    misses = np.linalg.norm([found, eye_middles(mesh.points)] - eyes, axis=2).mean(axis=1)
    if misses.min() > _AGREEMENT * np.linalg.norm(eyes[1] - eyes[0]):
        raise LandmarkFileError(
            f"has its eyes at {_stated(found.round())}, but its landmark file puts them at "
            f"{_stated(eyes)}"
        )


def _look_like_pupils(eyes: Floats, picture: Picture) -> bool:
    """Say whether (2, 2) places are plainly pupils, and no pair nearby is much more like them."""
    import cv2

    left, right = as_complex(eyes)
    side, margin = 2 * _FAR + 1, _TO_CHEEK
    size = (_APART + side + 2 * margin, side + 2 * margin)
    band = Framing((left + right) / 2, (right - left) / _APART, size).cut(picture)
    grey = band.mean(axis=2, dtype=np.float32) if band.ndim == 3 else band.astype(np.float32)
    shades = np.log(cv2.blur(grey, (3, 3)) + 8)

    def around(x: int, y: int = 0) -> Floats:
        """Return the shades this far from every place that either pupil may have."""
        return np.asarray(shades[margin + y :, margin + x :][:side, : _APART + side])

    # Brows, lids and corners are dark too, but have no white on either side.
    whites = np.minimum(around(-_TO_WHITE), around(_TO_WHITE))
    darkness = whites + around(0, _TO_CHEEK) - 2 * around(0)
    both = np.minimum(darkness[:, :side], darkness[:, _APART:])
    return bool(both[_IS_NEAR].max() > max(_LEAST_DARKNESS, _OF_THE_DARKEST * both.max()))


def _stated(eyes: Floats) -> str:
    return " and ".join(f"({x:g}, {y:g})" for x, y in eyes)
