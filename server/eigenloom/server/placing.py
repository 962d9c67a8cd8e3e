"""Giving a photograph the landmarks of a shape model that learned them from files."""

from weakref import WeakKeyDictionary

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.alignment.eyes import find_eyes
from eigenloom.server.photos.alignment.landmarks import Landmarks
from eigenloom.server.photos.alignment.preparation import Preparation, make_shaped_face
from eigenloom.server.photos.alignment.procrustes import framing_onto
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.shape_space import ShapeSpace

_FLOW_HEIGHT = 256  # of the pictures between which the flow is measured

_found_in_mean: WeakKeyDictionary[FaceModel, Floats] = WeakKeyDictionary()


def place_template(
    model: FaceModel, photograph: bytes | Pixels, preparation: Preparation
) -> Landmarks:
    """Return the points of a model's own template in a photograph.

    The model's mean face has both those and found landmarks, and so shows roughly where each
    point lies on the mesh. The model's textures then show where it belongs.
    """
    space = model.space
    assert isinstance(space, ShapeSpace)
    mean = space.landmarks(np.zeros(space.rank, np.float32))
    rough = _carried(mean, _find_in_mean(model), _find(photograph))
    face = make_shaped_face(photograph, preparation, Landmarks(rough), is_found=True)
    assert face.points is not None
    assert face.framing is not None
    texture = space.triangulation.texture_of(face.pixels, face.points - mean)
    # The model knows only textures whose features are in place, and redraws this one so. Once is
    # best: repeating this brings a learned face's points nearer, but lets a new face's drift.
    redrawn = space.textures.render(space.textures.project(texture[None]))[0][0]
    return Landmarks(face.framing.to_photograph(face.points + _flow(redrawn, texture, mean)))


def _find(photograph: bytes | Pixels) -> Floats:
    """Return the (m, 2) pupils and mesh. The outline is no guide: hair may hide ears and neck."""
    mesh, pupils, _ = find_eyes(photograph)
    return np.concatenate([pupils, mesh.points])


def _find_in_mean(model: FaceModel) -> Floats:
    if model not in _found_in_mean:
        mean_face = model.space.render(np.zeros((1, model.space.rank), np.float32))[0][0]
        try:
            _found_in_mean[model] = _find(mean_face)
        except UnusableError:
            raise UnusableError(
                "needs a .tem or .pts file: this model's landmarks cannot be found automatically"
            ) from None
    return _found_in_mean[model]


def _carried(points: Floats, start: Floats, end: Floats) -> Floats:
    """Carry (k, 2) points on one face to another, given the (m, 2) found landmarks of each."""
    framing = framing_onto(start, end, (0, 0))
    moves = RBFInterpolator(
        start, framing.from_photograph(end) - start, kernel="linear", smoothing=0.5
    )
    return framing.to_photograph(points + moves(points))


def _flow(start: Pixels, end: Pixels, points: Floats) -> Floats:
    """Return how far what lies at (k, 2) points of one (H, W[, 3]) picture has moved in another."""
    height, width = start.shape[:2]
    size = (round(_FLOW_HEIGHT * width / height), _FLOW_HEIGHT)
    small = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (start, end)]
    grey = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) if each.ndim == 3 else each for each in small]
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(0)
    flow = finder.calc(grey[0], grey[1], np.empty(0))
    scale = np.divide(size, (width, height))
    x, y = (points * scale).astype(int).clip(0, np.subtract(size, 1)).T
    return np.asarray(flow[y, x] / scale)
