"""The kinds of weight that a model has, such as shape and texture."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model


class Group(NamedTuple):
    name: str  # empty for all the weights together
    indices: range

    def of(self, weights: Floats) -> Floats:
        """Return (rank,) `weights`, with those of other groups at 0."""
        kept, part = np.zeros(len(weights)), slice(self.indices.start, self.indices.stop)
        kept[part] = weights[part]
        return kept


def parts_of(model: Model) -> list[Group]:
    """Return what a slider can act on: all the weights, then each group that the model names."""
    parts = [Group("", range(model.rank))]
    for name, eigenvectors in model.groups.items():
        indices = np.flatnonzero(model.subset(np.ones(model.rank), eigenvectors))
        parts.append(Group(name, range(indices[0], indices[-1] + 1)))
    return parts


def groups_of(model: Model) -> list[Group]:
    """Return groups that hold each weight once: the named ones, or else one of them all."""
    whole, *named = parts_of(model)
    return named or [whole]


def place_in_group(groups: Sequence[Group], index: int) -> str:
    """Return words such as "texture 3" for an eigenvector, or none if its group has no name."""
    group = next(group for group in groups if index in group.indices)
    return group.name and f"{group.name} {index - group.indices.start + 1}"
