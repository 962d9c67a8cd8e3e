"""The faces of a report, with the splits and the models that its sections share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.progress import progress
from eigenloom.server.analysis.gram_space import Fit, GramSpace
from eigenloom.server.analysis.report.contrasts import Contrast, contrasts_of
from eigenloom.server.analysis.splits import (
    check_splits,
    copy_groups,
    first_of_each,
    seeds_of,
    whole_persons,
)
from eigenloom.server.photos.face_set import FaceSet
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.photos.notes import listed
from eigenloom.server.space.fitting.blocks import FEW_FACES
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.codes import Codes, Indices, Marks, person_codes
from eigenloom.threads import CORES, map_ahead

T = TypeVar("T")

MOST_FACES = 2000
FEWEST_FACES = 12
LEARNED_SHARE = 2 / 3
SLOW_SPLITS = 10  # how many splits a section gets where each one must make pictures

_FEWEST_SPLITS = 5
_FEWEST_PERSONS = 6
_FEWEST_EIGENVECTORS = 6
_RANGES = 6
_KEPT_BYTES = 1 << 31  # of fits: enough for the default splits of the most faces
_SIDE_BY_SIDE_BYTES = 1 << 30  # each split may hold the faces again, as float32


@dataclass(frozen=True)
class ReportOptions:
    """The fields are `report`'s options."""

    photos: Path
    eyes: Path | None = None
    find_landmarks: bool = False
    seed: int = 0
    splits: int = 40
    group: Sequence[str] = ()  # the labels of the other-race simulation

    def __post_init__(self) -> None:
        check_splits(self.splits, _FEWEST_SPLITS)
        if self.seed < 0:
            raise InvalidInputError(f"--seed is {self.seed}, but must be 0 or more.")


class Study:
    def __init__(self, faces: FaceSet, labelling: Labelling, options: ReportOptions) -> None:
        self.faces, self.labelling, self.options = faces, labelling, options
        self.copies = copy_groups(faces.copies, len(faces.names))
        _check_faces(faces, self.copies)
        # A photograph that is filed under two persons must not lie across a split either.
        self.persons = person_codes(self.copies, labelling.persons)
        self.by_person = bool(labelling.persons) and self.persons.max() + 1 >= _FEWEST_PERSONS
        units = self.persons if self.by_person else self.copies
        self.seeds = seeds_of(options.seed, options.splits)
        self.splits = [whole_persons(units, LEARNED_SHARE, seed) for seed in self.seeds]
        self.contrasts: list[Contrast] = contrasts_of(labelling.labels, self.persons, options.group)
        self.space = GramSpace(faces.pixels)
        self._fits: dict[tuple[int, bool], Fit] = {}
        fits = progress(self.fits(centre=True), "Learning", len(self.splits), "splits")
        self.rank = min(fit.rank for fit in fits)
        if self.rank < _FEWEST_EIGENVECTORS:
            raise InvalidInputError(
                f"The faces that a split learns differ in only {self.rank} ways, and a report "
                f"needs {_FEWEST_EIGENVECTORS}. Give more faces, or a larger --size."
            )

    def fits(self, *, centre: bool = False) -> Iterator[Fit]:
        """Yield each split's fit. Those that memory has no room for are made again each time."""
        for number, learned in enumerate(self.splits):
            fit = self._fits.get((number, centre)) or self.space.fit(learned, centre=centre)
            if len(self._fits) * fit.weights.nbytes < _KEPT_BYTES:
                self._fits[number, centre] = fit
            yield fit

    def per_split(self, work: Callable[..., T], *given: Iterable[Any]) -> list[T]:
        """Map some work over splits: in turn on every core or, for few faces, side by side."""
        threads = min(CORES, _SIDE_BY_SIDE_BYTES // (4 * self.faces.pixels.size))
        if len(self.faces.names) > FEW_FACES or threads < 2:
            return list(map(work, *given))
        with threadpool_limits(1):
            return list(map_ahead(lambda job: work(*job), zip(*given, strict=False), threads))

    def scores(
        self, contrasts: Sequence[Contrast], score: Callable[[Contrast, Fit], ArrayLike]
    ) -> dict[Contrast, Floats]:
        """Return each contrast's (splits, ...) scores, from the splits that divide both groups."""
        found: dict[Contrast, list[ArrayLike]] = {contrast: [] for contrast in contrasts}
        for fit in self.fits() if contrasts else ():
            for contrast in contrasts:
                if contrast.spans(fit.learned):
                    found[contrast].append(score(contrast, fit))
        return {contrast: np.array(each) for contrast, each in found.items() if len(each) > 1}

    def memory(self, learned: Marks) -> FaceModel:
        """Return the paper's model of some faces, with its pictures."""
        names = list(compress(self.faces.names, learned))
        return fit_model(self.faces.pixels[learned], names, method="autoassociator")

    def draw(self, among: Marks, count: int, seed: int) -> Indices:
        """Return the indices of up to `count` random marked faces, of different persons first."""
        order = np.random.default_rng(seed).permutation(np.flatnonzero(among))
        order = order[np.sort(np.unique(self.copies[order], return_index=True)[1])]
        firsts = np.sort(np.unique(self.persons[order], return_index=True)[1])
        return np.concatenate([order[firsts], np.delete(order, firsts)])[:count]

    @cached_property
    def originals(self) -> Marks:
        """The first copy of each photograph."""
        return first_of_each(self.copies, 1)

    @cached_property
    def whole_memory(self) -> FaceModel:
        return self.memory(np.ones(len(self.copies), np.bool_))

    @cached_property
    def ranges(self) -> dict[str, slice]:
        """Equal ranges of eigenvectors, by name, from the largest eigenvalues to the smallest."""
        parts = np.array_split(np.arange(self.rank), min(_RANGES, self.rank // 3))
        return {f"{part[0] + 1}–{part[-1] + 1}": slice(part[0], part[-1] + 1) for part in parts}

    def repeats(self, most: int | None = None) -> str:
        """Say which splits a section used."""
        return f"{len(self.seeds[:most])} splits, seed {self.options.seed}."


def _check_faces(faces: FaceSet, copies: Codes) -> None:
    if (count := int(copies.max()) + 1) < FEWEST_FACES:
        raise InvalidInputError(
            f"A report needs at least {FEWEST_FACES} different faces, and was given {count}."
        )
    black = [name for name, face in zip(faces.names, faces.pixels, strict=True) if not face.any()]
    if black:
        raise InvalidInputError(
            f"The paper's memory cannot learn a face that is all black: {listed(black)}. Remove it."
        )
