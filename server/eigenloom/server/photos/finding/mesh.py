"""The 468 landmarks of a face whose place is roughly known, and its pupils."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.photos.files.decoding import Picture
from eigenloom.server.photos.finding.landmark_models import IRIS, MESH
from eigenloom.server.photos.finding.networks import infer
from eigenloom.server.photos.framing import Framing, as_complex

_EYE_CORNERS = ((33, 133), (362, 263))  # each eye's, from left to right as they are seen

# The inputs that the models were trained on: their sides, and the face or eye within them.
_MESH_SIDE, _MESH_MARGIN = 192, 1.5
_IRIS_SIDE, _IRIS_MARGIN = 64, 2.3
_STILL = 0.02  # of the eye distance
_MOST_FITS = 4


def face_framing(centre: complex, direction: complex, side: float) -> Framing:
    """Frame a face that is `side` pixels across, and whose eyes lie along `direction`."""
    step = direction / abs(direction) * side * _MESH_MARGIN / _MESH_SIDE
    return Framing(centre, step, (_MESH_SIDE, _MESH_SIDE))


def fit_mesh(picture: Picture, framing: Framing) -> tuple[Floats, float]:
    """Return the (468, 2) landmarks in a `face_framing`, and the log odds that it is a face."""
    points, presence = infer(MESH, framing.cut(picture), "conv2d_21", "conv2d_31")
    return framing.to_photograph(points.reshape(-1, 3)[:, :2]), float(presence[0])


def refit_mesh(picture: Picture, points: Floats) -> tuple[Floats, float]:
    """Fit the mesh again, in the upright frame that its earlier (468, 2) `points` give."""
    left, right = as_complex(eye_middles(points))
    direction = (right - left) / abs(right - left)
    upright = as_complex(points) / direction
    low = complex(upright.real.min(), upright.imag.min())
    high = complex(upright.real.max(), upright.imag.max())
    side = max((high - low).real, (high - low).imag)
    return fit_mesh(picture, face_framing((low + high) / 2 * direction, direction, side))


def settle_mesh(picture: Picture, points: Floats) -> Floats:
    """Fit the (468, 2) mesh again until its eyes stop moving, which is usually at once."""
    for _ in range(_MOST_FITS):
        earlier, (points, _) = eye_middles(points), refit_mesh(picture, points)
        if np.hypot(*(eye_middles(points) - earlier).T).max() < _STILL * eye_distance(points):
            break
    return points


def eye_distance(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(eye_middles(points), axis=0)))


def find_pupils(picture: Picture, points: Floats) -> Floats:
    """Return the (2, 2) pupils of a face with the (468, 2) mesh `points`, the left one first."""
    pupils = []
    for corners, mirrored in zip(_EYE_CORNERS, (False, True), strict=True):
        start, end = as_complex(points[list(corners)])
        step = (end - start) * _IRIS_MARGIN / _IRIS_SIDE
        framing = Framing((start + end) / 2, step, (_IRIS_SIDE, _IRIS_SIDE))
        eye = framing.cut(picture)
        # The model knows one eye, and is shown the other in a mirror.
        (iris,) = infer(IRIS, eye[:, ::-1] if mirrored else eye, "output_iris")
        x, y = iris[:2]
        pupils.append(framing.to_photograph(np.array([[_IRIS_SIDE - x if mirrored else x, y]])))
    return np.concatenate(pupils)


def eye_middles(points: Floats) -> Floats:
    """Return the (2, 2) points midway between each eye's corners in a (468, 2) mesh."""
    return np.asarray(points[np.array(_EYE_CORNERS)].mean(axis=1))
