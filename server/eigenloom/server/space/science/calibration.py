"""Learning the recogniser's thresholds, by cross-validation on the learned faces' Gram matrix."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.space.fitting.decomposition import gram_matrix
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.prediction import Indices, first_places
from eigenloom.server.space.science.refit import refit
from eigenloom.server.space.space import Space

FORMAT_VERSION = 1

_FOLDS = 5
# Every training runs this, so its work is bounded: only a sample of a large set is refitted.
_MOST_FACES = 500
_FEWEST_TO_EXTRAPOLATE = 200  # fewer show too little of the hardest faces: leniency is safer
_MOST_BYTES = 1 << 28
_FACES_KEPT = 0.99  # by each of the two tests of a face
_STRANGERS_NAMED = 0.1  # at most
_LEAST_PERSONS = 2  # with two different photographs, to learn how much one person varies
_ROUNDING = 0.5  # grey levels: pictures that differ by less are the same
_CONTRAST_VALUES = 1 << 13
_MOST_SHADING = 2.5  # contrast over its detail; only a face lit from one side comes near this


def calibrate(model: FaceModel, faces: Pixels, landmarks: Floats | None = None) -> dict[str, Any]:
    """Return thresholds and their rates as JSON.

    It takes all the model's (n, *shape) faces, and their (n, k, 2) landmarks if it has any.
    """
    space, random = model.space, np.random.default_rng(0)
    learned = np.flatnonzero(model.learned)
    persons = np.array(first_places(model.persons or model.faces))
    complete = model.eigenvalues.sum() >= model.eigenvalue_total * (1 - 1e-9)
    most = _MOST_FACES if complete else min(_MOST_FACES, max(_MOST_BYTES // (4 * space.size), 20))
    sample = np.sort(random.permutation(learned)[:most])
    weights = _in_levels(model, sample)
    # Each group of weights was fitted apart. What they all leave out counts with the last.
    parts = space.groups.values() or [range(space.rank)]
    grams = [(weights[:, part] @ weights[:, part].T, len(part)) for part in parts]
    left = np.zeros((len(sample), len(sample)))
    if not complete:
        left = _gram(space, faces, landmarks, sample) - weights @ weights.T
        grams[-1] = grams[-1][0] + left, grams[-1][1]
    centre = model.method != "autoassociator"

    # To the test of a face, the hard case is a person whom the model has never seen.
    groups = persons[sample] if len(set(persons[sample])) > 1 else sample
    folds = random.permutation(len(persons))[groups]
    folds = np.unique(folds, return_inverse=True)[1] % _FOLDS
    outside, as_stranger = _held_out(grams, folds, centre)
    if len(sample) >= _FEWEST_TO_EXTRAPOLATE:
        # A refit has fewer faces than the model, and so leaves more of a new one out.
        half = random.random(len(sample)) < 0.5
        with_half = _held_out(grams, folds, centre, half)[0]
        growth = len(learned) / (len(sample) - np.bincount(folds)[folds].mean())
        outside *= _shrinkage(outside, with_half, growth, complete)
    # No face lies nearer to face space for being new than it does when learned.
    outside = np.maximum(outside, np.sqrt(left.diagonal().clip(_ROUNDING**2)))
    relative = outside / np.array([contrast(faces[index]) for index in sample])
    is_face = _passes(outside, folds) & _passes(relative, folds)
    found: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "face": _bound(outside),
        "relative": _bound(relative),
        "identity": None,
        "rates": {"strangers taken for faces": _rate(is_face)},
        "note": "",
    }

    within = _squares_to_learned(model, weights)
    if complete or len(sample) < len(learned):
        # Distances between faces do not depend on a complete model, and hardly on a large one.
        as_novel = as_stranger = np.sqrt(within + left.diagonal().clip(0)[:, None])
    else:
        order = np.argsort(np.argsort(persons[sample] + random.random(len(sample))))
        as_novel = _held_out(grams, order % _FOLDS, centre)[1]
    duplicates = within < _ROUNDING**2
    same = persons[sample, None] == persons[learned]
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
        found["identity"] = _naming_limit(own, stranger)
        limits = _from_other_folds(folds, lambda kept: _naming_limit(own[kept], stranger[kept]))
        named, tested = np.minimum(own, rival) <= limits, np.isfinite(own)
        found["rates"] |= {
            "novel faces named rightly": _rate((named & (own < rival))[tested]),
            "novel faces named wrongly": _rate((named & (own >= rival))[tested]),
            "strangers given a name": _rate(stranger <= limits),
        }
    return found


def contrast(face: Pixels) -> float:
    """Return the standard deviation of a face's values, from an even sample; at least 1.

    Smooth shading counts only so far as there is detail too, so a ramp has no more than a blank.
    """
    step = math.isqrt(face.size // _CONTRAST_VALUES) or 1
    sample = face[::step, ::step]
    shading = _shadings(*sample.shape[:2])
    values = sample.reshape(len(shading), -1).astype(np.float32)
    detail = values - shading @ (shading.T @ values)
    return max(float(min(values.std(), _MOST_SHADING * detail.std())), 1)


@lru_cache(maxsize=8)
def _shadings(height: int, width: int) -> Floats:
    """Return an orthonormal (pixels, 6) basis of the quadratic surfaces."""
    y, x = np.indices((height, width)).reshape(2, -1) / max(height, width)
    return np.asarray(np.linalg.qr(np.column_stack([x**0, x, y, x * x, x * y, y * y]))[0], "f4")


def _shrinkage(outside: Floats, with_half: Floats, growth: float, complete: bool) -> float:
    """Return what distances from face space are multiplied by when `growth` times as many learn.

    At full rank, each doubling does what the last one did. A fixed number of eigenvectors soon
    settles, with an excess that falls as 1 / n: all further doublings together do that much.
    """
    ratio = min(outside.clip(_ROUNDING).mean() / with_half.clip(_ROUNDING).mean(), 1)
    return float(ratio ** (math.log2(growth) if complete else 1 - 1 / growth))


def _in_levels(model: FaceModel, indices: Indices) -> Floats:
    """Return some faces' (n, rank) weights, scaled so that distances are in grey levels."""
    return model.profiles[indices] * np.float64(model.space.gain / math.sqrt(model.space.size))


def _gram(space: Space, faces: Pixels, landmarks: Floats | None, sample: Indices) -> Floats:
    """Return the (n, n) mean products of some faces' features."""
    rows = (
        space.features(faces[[n]], None if landmarks is None else landmarks[[n]]) for n in sample
    )
    first = next(rows)[0]
    features = np.empty((len(sample), len(first)), np.float32)
    features[0] = first
    for place, row in enumerate(rows, 1):
        features[place] = row
    return gram_matrix(features) / space.size


def _held_out(
    grams: Sequence[tuple[Floats, int]],
    folds: Indices,
    centre: bool,
    among: NDArray[np.bool_] | bool = True,
) -> tuple[Floats, Floats]:
    """Refit without each fold, from (n, n) dot products and a rank for each group of weights.

    Returns each face's (n,) distance from that face space, and its (n, n) distances from the
    faces as that space draws them; those of its own fold are infinite. Only the faces `among`
    are learned.
    """
    outside, between = np.empty(len(folds)), np.full((len(folds), len(folds)), np.inf)
    for fold in set(folds):
        test, train = folds == fold, (folds != fold) & among
        if not train.any():
            train = ~test
        parts, squares = [], np.zeros(test.sum())
        for gram, rank in grams:
            part, whole = refit(gram, train, centre=centre)
            parts.append(part[:, :rank])
            squares += (whole[test] - np.square(part[test, :rank]).sum(axis=1)).clip(0)
        weights = np.hstack(parts)
        outside[test] = np.sqrt(squares)
        within = _squared_distances(weights[test], weights[train])
        between[np.ix_(test, train)] = np.sqrt(within + squares[:, None])
    return outside, between


def _squares_to_learned(model: FaceModel, weights: Floats) -> Floats:
    """Return the (n, learned) squared distances within face space."""
    learned = np.flatnonzero(model.learned)
    parts = np.array_split(learned, 1 + len(learned) // 1024)
    return np.hstack([_squared_distances(weights, _in_levels(model, part)) for part in parts])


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


def _naming_limit(own: Floats, stranger: Floats) -> float:
    """Return the distance within which to name, from those to a face's own person and to others.

    It makes the two errors equally common, unless that would name too many strangers: a wrong
    name does more harm than none.
    """
    own, stranger = np.sort(own[np.isfinite(own)]), np.sort(stranger[np.isfinite(stranger)])
    cuts = np.unique(np.concatenate([[0], own, stranger]))
    cuts = (cuts[1:] + cuts[:-1]) / 2 if len(cuts) > 1 else cuts
    far = 1 - np.searchsorted(own, cuts) / max(len(own), 1)
    near = np.searchsorted(stranger, cuts) / max(len(stranger), 1)
    allowed = int(np.count_nonzero(near <= np.minimum(far, _STRANGERS_NAMED)))
    return float(cuts[max(allowed - 1, 0)])


def _rate(outcomes: NDArray[np.bool_]) -> list[int]:
    return [int(outcomes.sum()), len(outcomes)]
