"""Learning the recogniser's thresholds, by cross-validation on the learned faces' Gram matrix."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.space.decomposition import gram_eigenvectors, gram_matrix
from eigenloom.server.space.learning import gram_of
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.prediction import Indices, first_places

FORMAT_VERSION = 1

_FOLDS = 5
# Every training runs this, so its work is bounded: only a sample of a large set is refitted.
_MOST_FACES = 250
_FACES_KEPT = 0.99  # by each of the two tests of a face
_LEAST_PERSONS = 2  # with two different photographs, to learn how much one person varies
_ROUNDING = 0.5  # grey levels: pictures that differ by less are the same
_CONTRAST_VALUES = 1 << 13


def calibrate(model: FaceModel, faces: Pixels) -> dict[str, Any]:
    """Return thresholds and their rates as JSON, from all the model's (n, *shape) faces."""
    space, random = model.space, np.random.default_rng(0)
    learned = np.flatnonzero(model.learned)
    persons = np.array(first_places(model.persons or model.faces))
    sample = np.sort(random.permutation(learned)[:_MOST_FACES])
    weights = model.profiles[sample].astype(np.float64) * space.gain
    if complete := model.eigenvalues.sum() >= model.eigenvalue_total * (1 - 1e-9):
        gram = gram_of(space, model.profiles[sample])
    else:
        gram = gram_matrix(faces[sample].reshape(len(sample), -1))
    gram /= len(space.origin)

    # To the test of a face, the hard case is a person whom the model has never seen.
    groups = persons[sample] if len(set(persons[sample])) > 1 else sample
    folds = random.permutation(len(persons))[groups]
    folds = np.unique(folds, return_inverse=True)[1] % _FOLDS
    outside, as_stranger = _held_out(gram, folds, model)
    outside = outside.clip(_ROUNDING)
    relative = outside / [contrast(faces[index]) for index in sample]
    is_face = _passes(outside, folds) & _passes(relative, folds)
    found: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "face": _bound(outside),
        "relative": _bound(relative),
        "identity": None,
        "rates": {"strangers taken for faces": _rate(is_face)},
        "note": "",
    }

    if complete or len(sample) < len(learned):
        # Distances between faces do not depend on a complete model, and hardly on a large one.
        left = 0 if complete else _outside(model, faces[sample], weights)
        as_novel = as_stranger = _distances(model, weights, left)
        gallery = persons[learned]
    else:
        order = np.argsort(np.argsort(persons[sample] + random.random(len(sample))))
        as_novel, gallery = _held_out(gram, order % _FOLDS, model)[1], persons[sample]
    duplicates = _distances(model, weights, 0) < _ROUNDING
    same = persons[sample, None] == gallery
    own = np.where(same & ~duplicates, as_novel, np.inf).min(axis=1)
    rival, stranger = (np.where(same, np.inf, d).min(axis=1) for d in (as_novel, as_stranger))

    if model.persons is None:
        found["note"] = "The model does not know who is who: train with --person to name anyone."
    elif len(set(persons[sample][np.isfinite(own)])) < _LEAST_PERSONS:
        found["note"] = (
            "No stranger threshold could be learned, so nobody is named: that takes two or more "
            f"different photographs each of at least {_LEAST_PERSONS} persons."
        )
    else:
        found["identity"] = _equal_error(own, stranger)
        limits = _from_other_folds(folds, lambda kept: _equal_error(own[kept], stranger[kept]))
        named, tested = np.minimum(own, rival) <= limits, np.isfinite(own)
        found["rates"] |= {
            "novel faces named rightly": _rate((named & (own < rival))[tested]),
            "novel faces named wrongly": _rate((named & (own >= rival))[tested]),
            "strangers given a name": _rate(stranger <= limits),
        }
    return found


def contrast(face: Pixels) -> float:
    """Return the standard deviation of a face's values, from an even sample; at least 1."""
    step = math.isqrt(face.size // _CONTRAST_VALUES) or 1
    return max(float(face[::step, ::step].std(dtype=np.float32)), 1)


def _held_out(gram: Floats, folds: Indices, model: FaceModel) -> tuple[Floats, Floats]:
    """Refit the model without each fold, from the faces' (n, n) dot products.

    Returns each face's (n,) distance from that face space, and its (n, n) distances from the
    faces as that space draws them; those of its own fold are infinite.
    """
    centre = bool(model.space.origin.any())
    outside, between = np.empty(len(gram)), np.full(gram.shape, np.inf)
    for fold in set(folds):
        test, train = folds == fold, folds != fold
        values, vectors = gram_eigenvectors(gram[np.ix_(train, train)], centre=centre)
        if centre:
            means = gram[train].mean(axis=0)
            dots = gram - means - means[:, None] + means[train].mean()
        else:
            dots, vectors = gram, vectors / np.sqrt(gram.diagonal()[train])
        weights = dots[:, train] @ (vectors.T / np.sqrt(values))[:, : model.space.rank]
        squares = (dots.diagonal()[test] - np.square(weights[test]).sum(axis=1)).clip(0)
        outside[test] = np.sqrt(squares)
        within = _squared_distances(weights[test], weights[train])
        between[np.ix_(test, train)] = np.sqrt(within + squares[:, None])
    return outside, between


def _outside(model: FaceModel, faces: Pixels, weights: Floats) -> Floats:
    """Return the (n,) mean squares that the model leaves of (n, *shape) faces."""
    origin = model.space.origin
    squares = [np.square(face.ravel() - origin).sum(dtype=np.float64) for face in faces]
    return np.asarray((squares - np.square(weights).sum(axis=1)).clip(0) / len(origin))


def _distances(model: FaceModel, weights: Floats, outside: Floats | float) -> Floats:
    """Return the (n, learned) distances of faces that lie (n,) mean squares outside face space."""
    learned = np.flatnonzero(model.learned)
    parts = [
        _squared_distances(weights, model.profiles[part].astype(np.float64) * model.space.gain)
        for part in np.array_split(learned, 1 + len(learned) // 1024)
    ]
    return np.asarray(np.sqrt(np.hstack(parts) / len(model.space.origin) + np.c_[outside]))


def _squared_distances(left: Floats, right: Floats) -> Floats:
    squares = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1)
    return np.asarray((squares - 2 * left @ right.T).clip(0))


def _bound(values: Floats) -> float:
    """Return the value that a further one stays within, with the chance `_FACES_KEPT`.

    The next of n values is as likely to fall in any of the n + 1 gaps, whatever their distribution.
    """
    place = min(math.ceil((len(values) + 1) * _FACES_KEPT), len(values))
    return float(np.sort(values)[place - 1])


def _passes(values: Floats, folds: Indices) -> NDArray[np.bool_]:
    return values <= _from_other_folds(folds, lambda kept: _bound(values[kept]))


def _from_other_folds(folds: Indices, threshold: Callable[[NDArray[np.bool_]], float]) -> Floats:
    """Return each face's threshold as the other folds set it, so that no rate flatters."""
    return np.array([threshold(folds != fold) for fold in range(folds.max() + 1)])[folds]


def _equal_error(own: Floats, stranger: Floats) -> float:
    """Return the distance at which as large a share of strangers is near as of known faces far."""
    own, stranger = np.sort(own[np.isfinite(own)]), np.sort(stranger[np.isfinite(stranger)])
    cuts = np.unique(np.concatenate([[0], own, stranger]))
    cuts = (cuts[1:] + cuts[:-1]) / 2 if len(cuts) > 1 else cuts
    far = 1 - np.searchsorted(own, cuts) / max(len(own), 1)
    near = np.searchsorted(stranger, cuts) / max(len(stranger), 1)
    return float(cuts[np.argmin(np.abs(far - near))])


def _rate(outcomes: NDArray[np.bool_]) -> list[int]:
    return [int(outcomes.sum()), len(outcomes)]
