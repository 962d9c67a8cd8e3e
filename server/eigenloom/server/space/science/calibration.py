"""Learning the recogniser's thresholds, by cross-validation on the learned faces' Gram matrix."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.codes import Codes, Indices, Marks, codes_of, renumbered
from eigenloom.server.space.science.contrast import contrast
from eigenloom.server.space.science.refit import refit
from eigenloom.server.space.space import Unwarped
from eigenloom.threads import map_ahead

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
_NOBODY_NAMED = (
    "No stranger threshold could be learned, so nobody is named: that takes two or more "
    f"different photographs each of at least {_LEAST_PERSONS} persons."
)


@dataclass(frozen=True, eq=False)
class _Sample:
    """The n learned faces that are refitted. Distances are in grey levels."""

    indices: Indices  # (n,)
    weights: Floats  # (n, rank)
    grams: Sequence[tuple[Floats, int]]  # (n, n) dot products and a rank, for each group of weights
    left: Floats  # (n,) the squared distances from the model's face space
    folds: Codes  # (n,), with each person in one
    centre: bool
    complete: bool  # the model kept every eigenvector


def calibrate(
    model: FaceModel, faces: Pixels, unwarped: Sequence[Unwarped] | None = None
) -> dict[str, Any]:
    """Return thresholds and their rates as JSON.

    It takes all the model's (n, *shape) faces, and for a shape model the same `unwarped`.
    """
    random, persons = np.random.default_rng(0), codes_of(model.persons or model.faces)
    unwarped = unwarped or [model.space.unwarped(face, None) for face in faces]
    sample = _sample(model, unwarped, persons, random)
    outside, as_stranger = _held_out(sample, sample.folds)
    if len(outside) >= _FEWEST_TO_EXTRAPOLATE:
        outside *= _shrinkage(sample, outside, int(model.learned.sum()), random)
    # No face lies nearer to face space for being new than it does when learned.
    outside = np.maximum(outside, np.sqrt(sample.left.clip(_ROUNDING**2)))
    relative = outside / np.array([contrast(faces[index]) for index in sample.indices])
    is_face = _passes(outside, sample.folds) & _passes(relative, sample.folds)
    found: dict[str, Any] = {
        "version": FORMAT_VERSION,
        "face": _bound(outside),
        "relative": _bound(relative),
        "identity": None,
        "rates": {"strangers taken for faces": _rate(is_face)},
        "note": "",
    }
    if model.persons is None:
        found["note"] = "The model does not know who is who: train with --person to name anyone."
        return found
    if np.bincount(persons[model.learned]).max() == 1:  # so the refits below could find nothing
        return found | {"note": _NOBODY_NAMED}
    own, rival, stranger = _nearest(model, sample, persons, as_stranger, random)
    tested = np.isfinite(own)
    if len(set(persons[sample.indices][tested])) < _LEAST_PERSONS:
        return found | {"note": _NOBODY_NAMED}
    limits = _from_other_folds(sample.folds, lambda kept: _naming_limit(own[kept], stranger[kept]))
    named = np.minimum(own, rival) <= limits
    found["identity"] = _naming_limit(own, stranger)
    found["rates"] |= {
        "novel faces named rightly": _rate((named & (own < rival))[tested]),
        "novel faces named wrongly": _rate((named & (own >= rival))[tested]),
        "strangers given a name": _rate(stranger <= limits),
    }
    return found


def _sample(
    model: FaceModel, faces: Sequence[Unwarped], persons: Codes, random: np.random.Generator
) -> _Sample:
    space = model.space
    complete = bool(model.eigenvalues.sum() >= model.eigenvalue_total * (1 - 1e-9))
    most = _MOST_FACES if complete else min(_MOST_FACES, max(_MOST_BYTES // (4 * space.size), 20))
    indices = np.sort(random.permutation(np.flatnonzero(model.learned))[:most])
    weights = _in_levels(model, indices)
    # Each group of weights was fitted apart. What they all leave out counts with the last.
    parts = space.groups.values() or [range(space.rank)]
    grams = [(weights[:, part] @ weights[:, part].T, len(part)) for part in parts]
    left = np.zeros((len(indices), len(indices)))
    if not complete:
        left = space.gram([faces[index] for index in indices]) / space.size - weights @ weights.T
        grams[-1] = grams[-1][0] + left, grams[-1][1]
    # To the test of a face, the hard case is a person whom the model has never seen.
    groups = persons[indices] if len(set(persons[indices])) > 1 else indices
    folds = renumbered(random.permutation(len(persons))[groups]) % _FOLDS
    centre = model.method != "autoassociator"
    return _Sample(indices, weights, grams, left.diagonal().clip(0), folds, centre, complete)


def _nearest(
    model: FaceModel,
    sample: _Sample,
    persons: Codes,
    as_stranger: Floats,
    random: np.random.Generator,
) -> tuple[Floats, Floats, Floats]:
    """Return three (n,) distances from each sampled face to the nearest learned one.

    They are to its own person's and to another's while it is a new photograph of someone known,
    and then to another's while it shows a stranger.
    """
    sampled, learned = persons[sample.indices], persons[model.learned]
    within = _squares_to_learned(model, sample.weights)
    if sample.complete or len(sampled) < len(learned):
        # Distances between faces do not depend on a complete model, and hardly on a large one.
        as_novel = as_stranger = np.sqrt(within + sample.left[:, None])
    else:
        order = np.argsort(np.argsort(sampled + random.random(len(sampled))))
        as_novel = _held_out(sample, order % _FOLDS)[1]
    same, duplicates = sampled[:, None] == learned, within < _ROUNDING**2
    return (
        as_novel.min(axis=1, where=same & ~duplicates, initial=np.inf),
        as_novel.min(axis=1, where=~same, initial=np.inf),
        as_stranger.min(axis=1, where=~same, initial=np.inf),
    )


def _shrinkage(
    sample: _Sample, outside: Floats, learned: int, random: np.random.Generator
) -> float:
    """Return what the refits' (n,) distances from face space are multiplied by in the model.

    A refit has fewer faces than the `learned` ones, and so leaves more of a new face out. At full
    rank, each doubling does what the last one did. A fixed number of eigenvectors soon settles,
    with an excess that falls as 1 / n: all further doublings together do that much.
    """
    folds = sample.folds
    with_half = _held_out(sample, folds, random.random(len(folds)) < 0.5)[0]
    growth = learned / (len(folds) - np.bincount(folds)[folds].mean())
    ratio = min(outside.clip(_ROUNDING).mean() / with_half.clip(_ROUNDING).mean(), 1)
    return float(ratio ** (math.log2(growth) if sample.complete else 1 - 1 / growth))


def _in_levels(model: FaceModel, indices: Indices) -> Floats:
    """Return some faces' (n, rank) weights, scaled so that distances are in grey levels."""
    return model.profiles[indices] * np.float64(model.space.gain / math.sqrt(model.space.size))


def _held_out(sample: _Sample, folds: Codes, among: Marks | bool = True) -> tuple[Floats, Floats]:
    """Refit without each of the (n,) folds.

    Returns each face's (n,) distance from that face space, and its (n, n) distances from the
    faces as that space draws them; those of its own fold are infinite. Only the faces `among`
    are learned.
    """
    outside, between = np.empty(len(folds)), np.full((len(folds), len(folds)), np.inf)

    def hold_out(fold: int) -> None:
        test, train = folds == fold, (folds != fold) & among
        if not train.any():
            train = ~test
        parts, squares = [], np.zeros(test.sum())
        for gram, rank in sample.grams:
            part, whole = refit(gram, train, centre=sample.centre)
            parts.append(part[:, :rank])
            squares += (whole[test] - np.square(part[test, :rank]).sum(axis=1)).clip(0)
        weights = np.hstack(parts)
        outside[test] = np.sqrt(squares)
        within = _squared_distances(weights[test], weights[train])
        between[np.ix_(test, train)] = np.sqrt(within + squares[:, None])

    list(map_ahead(hold_out, set(folds)))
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


def _passes(values: Floats, folds: Codes) -> Marks:
    return values <= _from_other_folds(folds, lambda kept: _bound(values[kept]))


def _from_other_folds(folds: Codes, threshold: Callable[[Marks], float]) -> Floats:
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


def _rate(outcomes: Marks) -> list[int]:
    return [int(outcomes.sum()), len(outcomes)]
