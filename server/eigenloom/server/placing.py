"""Giving a photograph the landmarks of a shape model that learned them from files."""

import threading
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np
from cachetools import cached
from scipy.interpolate import RBFInterpolator

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.alignment.eyes import find_eyes
from eigenloom.server.photos.alignment.preparation import (
    Preparation,
    PreparedFace,
    cut_shaped_face,
    picture_for,
)
from eigenloom.server.photos.alignment.procrustes import framing_onto
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.shape_space import ShapeSpace
from eigenloom.server.space.space import scaled_size

_FLOW_HEIGHT = 256  # of the pictures between which the flow is measured


@dataclass(frozen=True, eq=False)
class _Guide:
    """What placing needs of a model, made once."""

    mean: Floats  # (k, 2): the mean face's own landmarks
    found: Floats  # (m, 2): those that are found in it
    following: Floats  # (k, m): how far each of its own moves with each found one
    small: ShapeSpace  # no taller than the flow's pictures
    block: float  # how many of the model's pixels one of those stands for

    def carried(self, found: Floats) -> Floats:
        """Return the (k, 2) points on a face that has these (m, 2) found landmarks."""
        framing = framing_onto(self.found, found, (0, 0))
        moves = framing.from_photograph(found) - self.found
        return framing.to_photograph(self.mean + self.following @ moves)

    def redrawn(self, texture: Pixels) -> Pixels:
        """Return the model's nearest texture to a small (H, W[, 3]) one."""
        textures = self.small.textures
        return textures.render(self.block * textures.project(texture[None]))[0][0]  # type: ignore[no-any-return]


def place_template(
    model: FaceModel, photograph: bytes | Pixels, preparation: Preparation
) -> PreparedFace:
    """Prepare a photograph by finding the points of a model's own template in it.

    The model's mean face has both those and found landmarks, and so shows roughly where each
    point lies on the mesh. The model's textures then show where it belongs.
    """
    template, guide = preparation.template, _guide(model)
    assert template is not None
    rough, small = guide.carried(_find(photograph)), guide.small
    whole = template.framing(rough, preparation.size)
    picture = picture_for(photograph, whole, preparation)
    step = whole.step * preparation.size[1] / small.shape[0]
    framing = replace(whole, step=step, size=small.triangulation.size)
    face = cut_shaped_face(picture, framing, rough, preparation)
    texture = small.unwarped(face.pixels, face.points).texture
    # The model knows only textures whose features are in place, and redraws this one so. Once is
    # best: repeating this brings a learned face's points nearer, but lets a new face's drift.
    moves = _flow(guide.redrawn(texture), texture, small.shapes.origin.reshape(-1, 2))
    points = framing.to_photograph(framing.from_photograph(rough) + moves)
    return cut_shaped_face(picture, template.framing(points, preparation.size), points, preparation)


def _find(photograph: bytes | Pixels) -> Floats:
    """Return the (m, 2) pupils and mesh. The outline is no guide: hair may hide ears and neck."""
    mesh, pupils, _ = find_eyes(photograph)
    return np.concatenate([pupils, mesh.points])


@cached(WeakKeyDictionary(), lambda model: model, condition=threading.Condition())
def _guide(model: FaceModel) -> _Guide:
    space = model.space
    assert isinstance(space, ShapeSpace)
    nothing = np.zeros(space.rank, np.float32)
    try:
        found = _find(space.render(nothing[None])[0][0])
    except UnusableError:
        raise UnusableError(
            "needs a .tem or .pts file: this model's landmarks cannot be found automatically"
        ) from None
    mean = space.landmarks(nothing)
    following = RBFInterpolator(found, np.eye(len(found)), kernel="linear", smoothing=0.5)(mean)
    is_taller = space.shape[0] > _FLOW_HEIGHT
    small = space.shrunk(scaled_size(space.shape, _FLOW_HEIGHT)) if is_taller else space
    return _Guide(mean, found, following, small, space.size / small.size)


def _flow(start: Pixels, end: Pixels, points: Floats) -> Floats:
    """Return how far what lies at (k, 2) points of one (H, W[, 3]) picture has moved in another."""
    size = scaled_size(start.shape, _FLOW_HEIGHT)
    sized = [cv2.resize(each, size, interpolation=cv2.INTER_AREA) for each in (start, end)]
    grey = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) if each.ndim == 3 else each for each in sized]
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(0)
    flow = finder.calc(grey[0], grey[1], np.empty(0))
    scale = np.divide(size, start.shape[1::-1])
    x, y = (points * scale).astype(int).clip(0, np.subtract(size, 1)).T
    return np.asarray(flow[y, x] / scale)
