"""The article's recogniser: is a picture a face, and whose?

Distances are root-mean-square differences, in grey levels.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.calibration import FORMAT_VERSION
from eigenloom.server.space.science.contrast import contrast
from eigenloom.server.space.space import Space

_CACHED_VALUES = 1 << 16  # so many differences stay in cache while they are squared
_LEAST_SURE_SHARE = 0.02  # a smaller difference of two float32 sums has under four right digits
_USUALLY_WANTED = 100  # of the nearest faces, to find the nearest few persons


@dataclass(frozen=True, eq=False)
class Recognition:
    is_face: bool
    identity: str | None
    verdict: str  # a sentence that gives the reason
    distance: float  # from face space
    faces: list[tuple[str, float]]  # learned ones and their distances, nearest first
    persons: list[tuple[str, float]]  # each as near as their nearest face
    weights: Floats  # (rank,)


def thresholds_of(model: FaceModel) -> Mapping[str, Any]:
    if model.thresholds.get("version") != FORMAT_VERSION:
        raise InvalidInputError(
            "The model has no thresholds for recognition that this version of Eigenloom can use. "
            "Train it again."
        )
    return model.thresholds


def recognise(
    model: FaceModel, faces: Pixels, landmarks: Floats | None = None, count: int = 5
) -> list[Recognition]:
    """Judge aligned (n, *shape) faces, and list the `count` nearest learned faces and persons.

    A shape model needs their (n, k, 2) landmarks.
    """
    space = model.space
    features = space.features(faces, landmarks)
    return [
        _judged(model, face, weights, _distance_from(space, each, weights), count)
        for face, each, weights in zip(faces, features, space.weights_of(features), strict=True)
    ]


def _distance_from(space: Space, features: Floats, weights: Floats) -> float:
    """Return how far (d,) features lie from the part of them that their (rank,) weights hold."""
    whole = float(features @ features)
    left = whole - float(weights @ weights) * space.gain**2  # which spares reading the eigenvectors
    if left < _LEAST_SURE_SHARE * whole:
        residual = features - space.features_of(weights[None])[0]
        left = float(residual @ residual)
    return math.sqrt(left / space.size)


def _judged(
    model: FaceModel, face: Pixels, weights: Floats, distance: float, count: int
) -> Recognition:
    space, learned = model.space, np.flatnonzero(model.learned)
    within = _squared_distances(model.profiles, weights)[learned] * space.gain**2 / space.size
    # Without the part outside face space, a stranger shrinks toward the mean and seems near to all.
    distances = np.sqrt(within + distance**2)
    order = _nearest_first(distances)
    nearest = list(islice(order, max(count, 1)))
    faces = [(model.faces[learned[at]], float(distances[at])) for at in nearest]
    by_person: dict[str, float] = {}
    if model.persons:
        for at in chain(nearest, order):
            by_person.setdefault(model.persons[learned[at]], float(distances[at]))
            if len(by_person) == len(faces):
                break
    persons = [*by_person.items()]

    thresholds = thresholds_of(model)
    identity = None
    if doubt := _why_not_a_face(thresholds, distance, distance / contrast(face)):
        verdict = f"Not a face like the learned ones: {doubt}."
    elif (limit := thresholds["identity"]) is None:
        verdict = f"A face, nearest to {faces[0][0]}. {thresholds['note']}"
    elif persons[0][1] > limit:
        name, between = persons[0]
        verdict = f"A stranger: the nearest person, {name}, is at {between:.1f}, past {limit:.1f}."
    else:
        identity, between = persons[0]
        verdict = f"{identity}, at {between:.1f}; a stranger would be past {limit:.1f}."
    return Recognition(not doubt, identity, verdict, distance, faces, persons, weights)


def _squared_distances(profiles: Floats, weights: Floats) -> Floats:
    """Return the (n,) squared distances of (n, rank) profiles from (rank,) weights."""
    squares, step = np.empty(len(profiles), np.float32), max(_CACHED_VALUES // len(weights), 1)
    for first in range(0, len(profiles), step):
        offsets = profiles[first : first + step] - weights
        squares[first : first + step] = np.einsum("ij,ij->i", offsets, offsets)
    return squares


def _nearest_first(distances: Floats) -> Iterator[int]:
    """Yield the indices of (n,) distances in order, equals by index. Few are usually wanted."""
    last = min(_USUALLY_WANTED, len(distances)) - 1
    is_near = distances <= np.partition(distances, last)[last]
    for part in np.flatnonzero(is_near), np.flatnonzero(~is_near):
        yield from part[np.argsort(distances[part], kind="stable")]


def _why_not_a_face(thresholds: Mapping[str, Any], distance: float, relative: float) -> str:
    if distance > thresholds["face"]:
        return f"it is {distance:.1f} from face space, past {thresholds['face']:.1f}"
    # A wall, blank or shaded, is nearer to face space than most faces, by having so little in it.
    if relative > thresholds["relative"]:
        return (
            f"its distance from face space is {relative:.2f} of its own contrast, "
            f"past {thresholds['relative']:.2f}"
        )
    return ""
