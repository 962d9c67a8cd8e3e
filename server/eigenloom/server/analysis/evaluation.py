"""How well held-out faces are recognised and rebuilt."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.progress import progress
from eigenloom.server.analysis import splits
from eigenloom.server.analysis.classifiers import fisher_directions, identify
from eigenloom.server.analysis.gram_space import Fit, GramSpace
from eigenloom.server.analysis.leave_one_out import LeaveOneOut
from eigenloom.server.analysis.options import EvaluationOptions
from eigenloom.server.photos.review import Copies
from eigenloom.server.space.fitting.fit import choose_learned
from eigenloom.server.space.science.codes import Codes, Marks, codes_of

_DEFAULT_SPLITS = 10
_FISHER_VARIANCE = 0.95


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of the held-out faces of one split."""

    learned: int
    eigenvectors: int
    rmse: list[float]  # of each held-out face
    guesses: dict[int, int]  # a face that can be recognised -> the person it was taken for
    wrong: frozenset[int]
    copies: dict[int, int]  # a held-out face -> a learned copy of it


@dataclass(frozen=True, eq=False)
class _Learned:
    """What one split's model makes of the faces."""

    learned: Marks  # (n,)
    weights: Floats  # (n, k), on the eigenvectors that are used
    rmse: Floats  # of each held-out face


def evaluate(
    faces: Pixels,
    persons: Sequence[str] | None,
    options: EvaluationOptions,
    landmarks: Floats | None = None,
    known: Copies | None = None,
) -> list[Outcome]:
    """Hold out some of (n, H, W[, 3]) faces, split by split. Without persons none is named.

    A shape model needs their (n, k, 2) landmarks too. Their copies are sought unless `known`.
    """
    if len(faces) < 3:
        raise InvalidInputError(f"Evaluating needs at least 3 faces, and was given {len(faces)}.")
    codes = codes_of(persons or range(len(faces)))
    copies = splits.copy_groups(known or Copies.among(faces), len(faces))
    chosen, centre = _splits(codes, options), options.method == "pca"
    models: Iterable[_Learned]
    if options.method == "shape":
        assert landmarks is not None
        models = (_by_shape(faces, landmarks, learned, options) for learned in chosen)
    elif options.leave_one_out:
        without = LeaveOneOut(GramSpace(faces), centre=centre)
        if options.needs_only_span:
            return _at_full_rank(without, codes, copies, options)
        fits = without.fits(_most_needed(without, options))
        models = (_by_pixels(fit, codes, options) for fit in fits)
    else:
        space = GramSpace(faces)
        models = (_by_pixels(space.fit(each, centre=centre), codes, options) for each in chosen)
    return [
        _outcome(
            model.learned,
            model.weights.shape[1],
            model.rmse,
            _guesses(model, codes, options),
            codes,
            copies,
        )
        for model in progress(models, "Evaluating", len(chosen), "splits")
    ]


def _splits(persons: Codes, options: EvaluationOptions) -> list[Marks]:
    count, most = len(persons), np.bincount(persons).max()
    if options.leave_one_out:
        return list(~np.eye(count, dtype=np.bool_))
    seeds = splits.seeds_of(options.seed, options.splits or _DEFAULT_SPLITS)
    each = options.learn_first or options.learn_each
    if each and each >= most:
        raise InvalidInputError(
            f"Learning {each} of each person's faces leaves none to test: no person has more "
            f"than {most}. Learn fewer, or check --person."
        )
    if options.learn and options.learn >= count:
        raise InvalidInputError(
            f"--learn is {options.learn}, which leaves none of the {count} faces to test."
        )
    if options.folds:
        if options.folds > count:
            raise InvalidInputError(f"--folds is {options.folds}, but there are {count} faces.")
        return splits.folds(persons, options.folds, options.seed)
    if options.learn_first:
        return [splits.first_of_each(persons, options.learn_first)]
    if options.learn or most == 1:
        return [choose_learned(count, options.learn or (count + 1) // 2, seed) for seed in seeds]
    return [splits.some_of_each(persons, options.learn_each, seed) for seed in seeds]


def _by_pixels(fit: Fit, persons: Codes, options: EvaluationOptions) -> _Learned:
    kept: slice | list[int] = slice(None)
    if options.columns:
        kept = _within(options.columns, fit.rank, fit.learned)
    elif options.variance:
        kept = slice(fit.count_for(options.variance))
    elif options.fisherfaces:
        # Near its limit of faces less persons, the scatter within persons is mostly noise.
        count = len(np.unique(persons[fit.learned]))
        free = (fit.span + 1 - count) // 2
        kept = slice(min(fit.count_for(_FISHER_VARIANCE), max(free, count - 1, 1)))
    return _Learned(fit.learned, fit.weights[:, kept], fit.rmse(kept)[~fit.learned])


def _by_shape(
    faces: Pixels, landmarks: Floats, learned: Marks, options: EvaluationOptions
) -> _Learned:
    """Train a whole model: the textures depend on the learned faces' mean shape."""
    from eigenloom.server.space.fitting.shape_fit import fit_shape_model
    from eigenloom.server.space.science.recall import likeness

    names, held = [""] * int(learned.sum()), ~learned
    model = fit_shape_model(
        faces[learned],
        landmarks[learned],
        names,
        components=options.components,
        variance=options.variance,
    )
    space = model.space
    if options.components:
        _within([options.components - 1], space.rank, learned)
    kept = list(range(space.rank))
    if options.eigenvectors and options.columns:
        kept = _within(options.columns, space.rank, learned)
    weights = np.zeros((len(faces), space.rank), np.float32)
    weights[learned], weights[held] = model.profiles, space.project(faces[held], landmarks[held])
    weights[:, np.delete(np.arange(space.rank), kept)] = 0
    rmse = likeness(space.render(weights[held])[0], faces[held])[1]
    return _Learned(learned, weights[:, kept].astype(np.float64), rmse)


def _within(columns: list[int], rank: int, learned: Marks) -> list[int]:
    if columns[-1] >= rank:
        raise InvalidInputError(
            f"The {learned.sum()} learned faces of a split give only {rank} eigenvectors. Ask for "
            "none beyond that, or learn more faces."
        )
    return columns


def _most_needed(without: LeaveOneOut, options: EvaluationOptions) -> int | None:
    if options.columns:
        return options.columns[-1] + 1
    if options.variance or options.fisherfaces:
        return without.count_for(options.variance or _FISHER_VARIANCE)
    return None


def _guesses(model: _Learned, persons: Codes, options: EvaluationOptions) -> Codes:
    """Return whom each held-out face is taken for."""
    known, probes = model.weights[model.learned], model.weights[~model.learned]
    if options.fisherfaces:
        directions = fisher_directions(known, persons[model.learned])
        known, probes = known @ directions, probes @ directions
    return identify(
        known, persons[model.learned], probes, nearest=options.nearest, distance=options.distance
    )


def _at_full_rank(
    without: LeaveOneOut, persons: Codes, copies: Codes, options: EvaluationOptions
) -> list[Outcome]:
    faces, (ranks, rmse) = np.arange(len(persons)), without.full_rank()
    if options.nearest == "class":
        guesses = without.nearest(persons, options.distance)
    else:
        guesses = persons[without.nearest(faces, options.distance)]
    return [
        _outcome(faces != face, int(ranks[face]), rmse[[face]], guesses[[face]], persons, copies)
        for face in faces
    ]


def _outcome(
    learned: Marks, eigenvectors: int, rmse: Floats, guesses: Codes, persons: Codes, copies: Codes
) -> Outcome:
    """Judge one split, from an error and a guess for each held-out face."""
    known, held = np.flatnonzero(learned), np.flatnonzero(~learned)
    is_probe = np.bincount(persons[known], minlength=len(persons))[persons[held]] > 0
    probes, guesses = held[is_probe], guesses[is_probe]
    originals = np.full(len(copies), -1)
    originals[copies[known]] = known
    pairs = zip(held.tolist(), originals[copies[held]].tolist(), strict=True)
    return Outcome(
        learned=len(known),
        eigenvectors=eigenvectors,
        rmse=rmse.tolist(),
        guesses=dict(zip(probes.tolist(), guesses.tolist(), strict=True)),
        wrong=frozenset(probes[guesses != persons[probes]].tolist()),
        copies={face: original for face, original in pairs if original >= 0},
    )
