"""Points on the outline of the hair, ears and neck, where the face mesh does not reach."""

from typing import NamedTuple

import cv2
import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.photos.files.decoding import Picture
from eigenloom.server.photos.finding.landmark_models import SEGMENTER
from eigenloom.server.photos.finding.networks import infer
from eigenloom.server.photos.framing import Framing, as_complex, as_points

_SIDE, _EYE_DISTANCE = 256, 50  # of the model's input, in pixels
_STEPS = 96
# Of the usual reach: a hidden ear's few pixels would turn to streaks if they had to fill an ear.
_NEAREST_EAR, _NEAREST_HAIR = 0.65, 0.4


class _Ray(NamedTuple):
    """Where to look for the outline, on each side of the face. Lengths are in eye distances."""

    left: int  # the mesh's point that it starts from
    right: int
    degrees: float  # above the horizontal
    usual: float
    farthest: float
    shift: complex = 0  # of its start, outward and down


_RAYS = (
    _Ray(109, 338, 82, 0.85, 1.1),
    _Ray(67, 297, 68, 0.8, 1.05),
    _Ray(103, 332, 54, 0.65, 0.9),
    _Ray(54, 284, 40, 0.5, 0.72),
    _Ray(21, 251, 26, 0.35, 0.56),
    _Ray(162, 389, 12, 0.25, 0.45),
    _Ray(127, 356, 0, 0.2, 0.4),
    _Ray(234, 454, 0, 0.2, 0.36),
    _Ray(93, 323, 0, 0.16, 0.32),
    _Ray(132, 361, 0, 0.09, 0.22),
    _Ray(58, 288, 0, 0.06, 0.16),
    _Ray(172, 397, 0, 0.07, 0.2),
    _Ray(136, 365, 0, 0.15, 0.42),
    _Ray(152, 152, 0, 0.36, 0.7, 0.5 - 0.12j),
    _Ray(152, 152, 0, 0.4, 0.75, 0.5 + 0.1j),
)


def find_outline(picture: Picture, mesh: Floats, pupils: Floats) -> Floats:
    """Return (30, 2) points up the left side of the head and down its right, as it is seen."""
    left, right = as_complex(pupils)
    across = right - left
    framing = Framing((left + right) / 2 + 0.2j * across, across / _EYE_DISTANCE, (_SIDE, _SIDE))
    (person,) = infer(SEGMENTER, framing.cut(picture), "activation_10")

    rays = (*_RAYS[::-1], *_RAYS)
    outward = np.repeat([-1, 1], len(_RAYS))
    _, _, degrees, usual, farthest, shifts = map(np.array, zip(*rays, strict=True))
    places = [ray.left for ray in _RAYS[::-1]] + [ray.right for ray in _RAYS]
    starts = as_complex(framing.from_photograph(mesh[places]))
    starts += _EYE_DISTANCE * (outward * shifts.real + 1j * shifts.imag)
    angles = np.radians(degrees)
    headings = _EYE_DISTANCE * (outward * np.cos(angles) - 1j * np.sin(angles))

    lengths = np.linspace(0, 2 * farthest, _STEPS, axis=1)
    along = (starts[:, None] + headings[:, None] * lengths - (0.5 + 0.5j)).astype(np.complex64)
    mask = person.reshape(_SIDE, _SIDE).astype(np.float32)
    inside = cv2.remap(mask, along.real.copy(), along.imag.copy(), cv2.INTER_LINEAR)
    reach = np.minimum.accumulate(inside, axis=1).mean(axis=1) * 2 * farthest
    # Far past an ear or a neck is loose hair or a shoulder, which says nothing of where they are.
    doubt = (reach / farthest - 1).clip(0, 0.5) * 2 * (degrees == 0)
    nearest = usual * np.where(degrees == 0, _NEAREST_EAR, _NEAREST_HAIR)
    reach = (1 - doubt) * reach.clip(nearest, farthest) + doubt * usual
    return framing.to_photograph(as_points(starts + headings * reach))
