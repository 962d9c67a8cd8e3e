"""Comparing shapes apart from their place, size and turn."""

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.server.photos.framing import Framing, as_complex, as_points


def mean_shape(shapes: Floats) -> Floats:
    """Return the (k, 2) Procrustes mean of (n, k, 2) shapes, centred and turned as most are."""
    units = np.stack([_unit(shape) for shape in shapes])
    # In the plane the mean needs no iteration: it is the shapes' first complex eigenvector.
    mean = np.linalg.svd(units, full_matrices=False)[2][0]
    turn = (units @ mean.conj()).sum()
    return as_points(mean * np.exp(1j * np.angle(turn)))


def shape_distance(first: Floats, second: Floats) -> float:
    """Return the share of one (k, 2) shape's spread that is left when the other is fitted to it."""
    return float(np.sqrt(max(1 - abs(np.vdot(_unit(first), _unit(second))) ** 2, 0)))


def framing_onto(template: Floats, points: Floats, size: tuple[int, int]) -> Framing:
    """Frame a photograph so that its (k, 2) points lie nearest to a (k, 2) template's."""
    there, here = as_complex(template), as_complex(points)
    spread = there - there.mean()
    step = complex(np.vdot(spread, here) / np.vdot(spread, spread))
    return Framing(complex(here.mean() + step * (complex(*size) / 2 - there.mean())), step, size)


def _unit(shape: Floats) -> NDArray[np.complex128]:
    centred = as_complex(shape - shape.mean(axis=0))
    return np.asarray(centred / max(float(np.linalg.norm(centred)), 1e-12))
