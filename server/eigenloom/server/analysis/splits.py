"""Ways to divide faces into those that are learned and those that are held out."""

from collections.abc import Hashable, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting.fit import choose_learned

Marks: TypeAlias = NDArray[np.bool_]
"""One mark for each face. A split marks the learned faces."""

Codes: TypeAlias = NDArray[np.intp]
"""One whole number for each face, equal for faces of one person or one category."""


MOST_SPLITS = 1000


def check_splits(count: int, least: int) -> None:
    if not least <= count <= MOST_SPLITS:
        raise InvalidInputError(f"--splits is {count}. Give from {least} to {MOST_SPLITS}.")


def seeds_of(seed: int, count: int) -> range:
    """Return a seed for each of `count` splits. Another `seed` shares none of them."""
    return range(seed * MOST_SPLITS, seed * MOST_SPLITS + count)


def codes_of(names: Sequence[Hashable]) -> Codes:
    """Number the distinct names from 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def members(codes: Codes) -> NDArray[np.bool_]:
    """Return the (kinds, n) marks of the faces that have each distinct code, lowest first."""
    return np.asarray(np.unique(codes)[:, None] == codes)


def first_of_each(persons: Codes, count: int | Codes) -> Marks:
    """Learn the first `count` faces of each person."""
    order = np.argsort(persons, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(persons[order], persons[order])
    return places < count


def some_of_each(persons: Codes, count: int | None, seed: int) -> Marks:
    """Learn `count` random faces of each person, or half of them, rounded up."""
    order = np.random.default_rng(seed).permutation(len(persons))
    wanted = count or (np.bincount(persons)[persons[order]] + 1) // 2
    return first_of_each(persons[order], wanted)[np.argsort(order)]


def whole_persons(persons: Codes, share: float, seed: int) -> Marks:
    """Learn every face of a random share of the persons, so that the rest are strangers."""
    count = int(persons.max()) + 1
    return choose_learned(count, round(share * count), seed)[persons]


def folds(persons: Codes, count: int, seed: int) -> list[Marks]:
    """Hold every face out once, in `count` folds that share each person's faces evenly."""
    order = np.random.default_rng(seed).permutation(len(persons))
    dealt = np.argsort(order[np.argsort(persons[order], kind="stable")]) % count
    return [dealt != fold for fold in range(count)]
