"""Finding the face in a photograph, however small or turned it is."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.photos.files.decoding import Picture, UnusableError
from eigenloom.server.photos.finding.landmark_models import DETECTOR
from eigenloom.server.photos.finding.mesh import eye_distance, face_framing, fit_mesh, refit_mesh
from eigenloom.server.photos.finding.networks import infer
from eigenloom.server.photos.framing import Framing, as_complex

_LIKE_SIZE = 0.6  # a face with less of the largest one's eye distance is a bystander's

_SIDE = 128
_HALVINGS = 3  # of the window, after the whole photograph
_SURELY_SEEN = 0.075  # the eye distance, as a share of the window, that the detector does not miss
_LIKELY = -0.5  # log odds, from the detector
_CERTAIN = 9.0  # log odds, from the mesh: real faces score above 13, and patterns up to 8
_MOST_IN_A_WINDOW = 8
_ANCHORS = np.array(
    [
        ((column + 0.5) * stride, (row + 0.5) * stride)
        for stride, repeats in ((8, 2), (16, 6))
        for row, column, _ in product(
            range(_SIDE // stride), range(_SIDE // stride), range(repeats)
        )
    ]
)


@dataclass(frozen=True, eq=False)
class _Found:
    points: Floats  # (468, 2)
    presence: float

    def covers(self, position: complex) -> bool:
        return bool(abs(as_complex(self.points).mean() - position) < eye_distance(self.points))


def only_face(picture: Picture) -> Floats | None:
    """Return the (468, 2) mesh of the photograph's one main face, or None if it shows none."""
    faces: list[_Found] = []
    for halvings in range(_HALVINGS + 1):
        window = max(picture.size) / 2**halvings
        if halvings and window / picture.reduction < _SIDE / 2:
            break
        for framing in _windows(picture.size, window):
            _look(picture, framing, faces)
        if not halvings and not faces:  # a scan, or a file that lost its EXIF rotation
            for turn in (1j, -1j, -1):
                _look(picture, replace(framing, step=framing.step * turn), faces)
        # Smaller windows are needed until a rival of like size could not have been missed.
        if any(eye_distance(face.points) * _LIKE_SIZE > window * _SURELY_SEEN for face in faces):
            break
    if not faces:
        return None
    sizes = np.array([eye_distance(face.points) for face in faces])
    if (rivals := (sizes > sizes.max() * _LIKE_SIZE).sum()) > 1:
        raise UnusableError(f"shows {rivals} faces of like size: crop it to one")
    return faces[sizes.argmax()].points


def _windows(size: tuple[int, int], side: float) -> Iterator[Framing]:
    """Cover the photograph with squares that overlap by half."""
    centres = [
        np.linspace(side / 2, length - side / 2, math.ceil(2 * length / side - 1))
        if length > side
        else [length / 2]
        for length in size
    ]
    for x, y in product(*centres):
        yield Framing(complex(x, y), side / _SIDE, (_SIDE, _SIDE))


def _look(picture: Picture, window: Framing, faces: list[_Found]) -> None:
    """Add to `faces` the new ones in a window. The detector proposes, and the mesh confirms."""
    for framing in _detect(picture, window):
        if any(face.covers(framing.centre) for face in faces):
            continue
        found = _Found(*refit_mesh(picture, fit_mesh(picture, framing)[0]))
        centre = as_complex(found.points).mean()
        if found.presence > _CERTAIN and not any(face.covers(centre) for face in faces):
            faces.append(found)


def _detect(picture: Picture, window: Framing) -> Iterator[Framing]:
    """Yield a framing for the mesh round each likely face, the likeliest first."""
    boxes, odds = infer(DETECTOR, window.cut(picture), "regressors", "classificators", black=-1)
    likely = odds > _LIKELY
    # Each row: the box's centre, its size, the left eye, the right eye, and further points.
    rows, odds = boxes.reshape(len(_ANCHORS), -1, 2)[likely], odds[likely]
    places, sides = rows[:, [0, 2, 3]] + _ANCHORS[likely, None], rows[:, 1, 0]
    for _ in range(_MOST_IN_A_WINDOW):
        if not len(odds):
            return
        best = odds.argmax()
        same = np.linalg.norm(places[:, 0] - places[best, 0], axis=1) <= abs(sides[best]) / 2
        centre, left, right = as_complex(window.to_photograph(places[same].mean(axis=0)))
        yield face_framing(centre, right - left, sides[same].mean() * abs(window.step))
        places, sides, odds = places[~same], sides[~same], odds[~same]
