"""Ways to divide faces into those that are learned and those that are held out."""

import numpy as np

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.review import Copies
from eigenloom.server.space.fitting.fit import choose_learned
from eigenloom.server.space.science.codes import Codes, Marks, places_within, renumbered

MOST_SPLITS = 1000


def check_splits(count: int, least: int) -> None:
    if not least <= count <= MOST_SPLITS:
        raise InvalidInputError(f"--splits is {count}. Give from {least} to {MOST_SPLITS}.")


def seeds_of(seed: int, count: int) -> range:
    """Return a seed for each of `count` splits. Another `seed` shares none of them."""
    return range(seed * MOST_SPLITS, seed * MOST_SPLITS + count)


def copy_groups(copies: Copies, count: int) -> Codes:
    """Give the same code to faces that are one photograph, exactly or saved again."""
    codes = np.arange(count)
    for group in copies.identical:
        codes[group] = group[0]
    for first, second in copies.near:
        codes[codes == codes[second]] = codes[first]
    return renumbered(codes)


def first_of_each(persons: Codes, count: int | Codes) -> Marks:
    """Learn the first `count` faces of each person."""
    return places_within(persons) < count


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
