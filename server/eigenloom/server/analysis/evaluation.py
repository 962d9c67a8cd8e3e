"""How well held-out faces are recognised and rebuilt."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.formats.ranges import eigenvector_indices
from eigenloom.server.analysis import splits
from eigenloom.server.analysis.classifiers import fisher_directions, identify
from eigenloom.server.analysis.gram_space import Fit, GramSpace
from eigenloom.server.analysis.splits import Codes, Marks
from eigenloom.server.photos.review import find_duplicates, find_near_copies
from eigenloom.server.space.fitting.capacity import EXACT_LIMIT
from eigenloom.server.space.fitting.fit import METHODS, check_options, choose_learned

MOST_FACES = EXACT_LIMIT
DEFAULT_SPLITS = 10
FISHER_VARIANCE = 0.95


@dataclass(frozen=True)
class EvaluationOptions:
    """What to hold out, and how to recognise it. The fields are `evaluate`'s options."""

    leave_one_out: bool = False
    folds: int | None = None
    learn: int | None = None
    learn_each: int | None = None
    learn_first: int | None = None
    splits: int | None = None
    seed: int = 0
    method: str = "pca"
    eigenvectors: str | None = None
    components: int | None = None
    variance: float | None = None
    nearest: str = "neighbour"
    distance: str = "euclidean"
    fisherfaces: bool = False

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InvalidInputError(
                f"evaluate cannot use --method {self.method}. Use {' or '.join(METHODS)}."
            )
        shared = ("method", "learn", "seed", "components", "variance")
        check_options(**{name: getattr(self, name) for name in shared})
        for name, least in (("folds", 2), ("learn_each", 1), ("learn_first", 1)):
            if (value := getattr(self, name)) is not None and value < least:
                option = name.replace("_", "-")
                raise InvalidInputError(f"--{option} is {value}, but must be {least} or more.")
        if self.splits is not None:
            splits.check_splits(self.splits, 1)
            if not self.is_repeated:
                raise InvalidInputError(
                    "--splits repeats a random draw, so it does nothing with --leave-one-out, "
                    "--folds or --learn-first. Leave one out."
                )
        if self.fisherfaces and self.method != "pca":
            raise InvalidInputError("Fisherfaces are built on --method pca. Leave --method out.")
        self.columns()

    @property
    def is_repeated(self) -> bool:
        """Whether the splits are separate draws, which may each test the same face."""
        return not (self.leave_one_out or self.folds or self.learn_first)

    def columns(self) -> list[int] | None:
        """Return the indices of the eigenvectors that were asked for by number."""
        if self.eigenvectors is not None:
            return eigenvector_indices(self.eigenvectors, MOST_FACES)
        return list(range(min(self.components, MOST_FACES))) if self.components else None


@dataclass(frozen=True, eq=False)
class Outcome:
    """What became of the held-out faces of one split."""

    learned: int
    eigenvectors: int
    rmse: list[float]  # of each held-out face
    guesses: dict[int, int]  # a face that can be recognised -> the person it was taken for
    wrong: frozenset[int]
    copies: dict[int, int]  # a held-out face -> a learned copy of it


def evaluate(
    faces: Pixels, persons: Sequence[str] | None, options: EvaluationOptions
) -> list[Outcome]:
    """Hold out some of (n, H, W[, 3]) faces, split by split. Without persons none is named."""
    if len(faces) < 3:
        raise InvalidInputError(f"Evaluating needs at least 3 faces, and was given {len(faces)}.")
    codes = splits.codes_of(persons) if persons else np.arange(len(faces))
    space, centre, columns = GramSpace(faces), options.method == "pca", options.columns()
    fits: Iterable[Fit]
    if options.leave_one_out:
        total = len(faces)
        fits = space.leave_one_out(centre=centre, most=columns[-1] + 1 if columns else None)
    else:
        chosen = _splits(codes, options)
        total, fits = len(chosen), (space.fit(learned, centre=centre) for learned in chosen)
    copies = copy_groups(faces)
    return [
        _outcome(fit, columns, codes, copies, options)
        for fit in tqdm(fits, "Evaluating", total, leave=False, unit=" splits", disable=None)
    ]


def copy_groups(faces: Pixels) -> Codes:
    """Give the same code to faces that are one photograph, exactly or saved again."""
    codes = np.arange(len(faces))
    for group in find_duplicates(faces):
        codes[group] = group[0]
    for first, second in find_near_copies(faces, np.unique(codes).tolist()):
        codes[codes == codes[second]] = codes[first]
    return np.unique(codes, return_inverse=True)[1]


def _splits(persons: Codes, options: EvaluationOptions) -> list[Marks]:
    count, most = len(persons), max(Counter(persons.tolist()).values())
    seeds = splits.seeds_of(options.seed, options.splits or DEFAULT_SPLITS)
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


def _outcome(
    fit: Fit, columns: list[int] | None, persons: Codes, copies: Codes, options: EvaluationOptions
) -> Outcome:
    known, held = np.flatnonzero(fit.learned), np.flatnonzero(~fit.learned)
    kept = _kept(fit, columns, len(np.unique(persons[known])), options)
    probes = held[np.isin(persons[held], persons[known])]
    weights, guesses = fit.weights[:, kept], probes
    if len(probes):
        if options.fisherfaces:
            weights = weights @ fisher_directions(weights[known], persons[known])
        guesses = identify(
            weights[known],
            persons[known],
            weights[probes],
            nearest=options.nearest,
            distance=options.distance,
        )
    originals = dict(zip(copies[known].tolist(), known.tolist(), strict=True))
    return Outcome(
        learned=len(known),
        eigenvectors=len(np.arange(fit.rank)[kept]),
        rmse=fit.rmse(kept)[held].tolist(),
        guesses=dict(zip(probes.tolist(), guesses.tolist(), strict=True)),
        wrong=frozenset(probes[guesses != persons[probes]].tolist()),
        copies={int(face): originals[copies[face]] for face in held if copies[face] in originals},
    )


def _kept(
    fit: Fit, columns: list[int] | None, persons: int, options: EvaluationOptions
) -> slice | list[int]:
    if columns:
        if columns[-1] >= fit.rank:
            raise InvalidInputError(
                f"The {fit.learned.sum()} learned faces of a split give only {fit.rank} "
                "eigenvectors. Ask for none beyond that, or learn more faces."
            )
        return columns
    if options.variance:
        return slice(fit.count_for(options.variance))
    if options.fisherfaces:
        # Near its limit of faces less persons, the scatter within persons is mostly noise.
        free = (fit.rank + 1 - persons) // 2
        return slice(min(fit.count_for(FISHER_VARIANCE), max(free, persons - 1, 1)))
    return slice(None)
