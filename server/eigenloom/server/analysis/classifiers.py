"""Naming the persons in held-out faces, from their weights and those of the learned faces."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.analysis.splits import Codes, members


def identify(
    known: Floats, persons: Codes, probes: Floats, *, nearest: str, distance: str
) -> Codes:
    """Return whom each of (m, k) probes is nearest to, among (n, k) faces of (n,) persons."""
    if distance == "whitened":
        deviations = np.sqrt(np.square(known).mean(axis=0))
        known, probes = known / deviations, probes / deviations
    if nearest == "class":
        known, persons = class_means(known, persons), np.unique(persons)
    squares = np.square(known).sum(axis=1)
    # A probe's own length is the same in all its distances, so it is left out.
    if distance == "cosine":
        remoteness = -probes @ known.T / np.sqrt(squares).clip(1e-12)
    else:
        remoteness = squares - 2 * probes @ known.T
    return np.asarray(persons[remoteness.argmin(axis=1)])


def class_means(weights: Floats, classes: Codes) -> Floats:
    """Return the (classes, k) means of (n, k) weights, lowest code first."""
    marks = members(classes)
    return np.asarray(marks @ weights / marks.sum(axis=1, keepdims=True))


def fisher_directions(known: Floats, persons: Codes) -> Floats:
    """Return the (k, directions) Fisherfaces of (n, k) `pca` weights of the learned faces.

    Each has unit length, as an eigenvector has. The weights are uncorrelated, so scaling them
    makes their total scatter the identity, and only the persons' means need decomposing.
    """
    lengths = np.linalg.norm(known, axis=0)
    sizes = members(persons).sum(axis=1, keepdims=True)
    means = class_means(known / lengths, persons) * np.sqrt(sizes)
    directions = np.linalg.svd(means, full_matrices=False)[2][: max(len(sizes) - 1, 1)] / lengths
    return np.asarray(directions.T / np.linalg.norm(directions, axis=1))
