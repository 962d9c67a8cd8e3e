"""Sets and groups of faces, as arrays with one entry for each face."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats

Marks: TypeAlias = NDArray[np.bool_]
"""True for each face of a set. A split marks the learned faces."""

Codes: TypeAlias = NDArray[np.intp]
"""A whole number for each face, equal for the faces of one person, category or fold."""

Indices: TypeAlias = NDArray[np.intp]
"""The places of some faces, or of some eigenvectors."""


def codes_of(names: Iterable[Hashable]) -> Codes:
    """Number the distinct names from 0, in the order in which they first appear."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(name, len(numbers)) for name in names], np.intp)


def renumbered(codes: Codes) -> Codes:
    """Close the gaps between some codes, keeping their order."""
    return np.unique(codes, return_inverse=True)[1]


def places_within(codes: Codes) -> Indices:
    """Return how many earlier faces share each face's code."""
    order = np.argsort(codes, kind="stable")
    places = np.empty_like(order)
    places[order] = np.arange(len(order)) - np.searchsorted(codes[order], codes[order])
    return places


def blocks(persons: Codes, most_rows: int) -> Iterator[Indices]:
    """Yield (persons, size) tables of rows, each of persons who have as many faces."""
    order = np.argsort(persons, kind="stable")
    sizes = np.bincount(persons)[persons[order]]
    for size in np.unique(sizes):
        block, step = order[sizes == size].reshape(-1, size), max(most_rows // size, 1)
        yield from (block[first : first + step] for first in range(0, len(block), step))


def copy_codes(weights: Floats) -> Codes:
    """Give equal rows of (n, rank) weights the same code."""
    return codes_of(hash(row.tobytes()) for row in weights)


def person_codes(copies: Codes, persons: Sequence[Hashable] | None) -> Codes:
    """Number the persons from 0. Two who share a copy of one face count as one."""
    if persons is None:
        return copies
    codes, count = codes_of(persons), len(copies)
    if (codes[np.unique(copies, return_index=True)[1]][copies] == codes).all():
        return codes  # the usual case, which need not wait for SciPy to load
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    links = coo_matrix((np.ones(count), (copies, count + codes)), (2 * count, 2 * count))
    return renumbered(connected_components(links, directed=False)[1][copies])
