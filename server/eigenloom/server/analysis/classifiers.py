"""Naming the persons in held-out faces, from their weights and those of the learned faces."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.science.codes import Codes, renumbered


def identify(
    known: Floats, persons: Codes, probes: Floats, *, nearest: str, distance: str
) -> Codes:
    """Return whom each of (m, k) probes is nearest to, among (n, k) faces of (n,) persons."""
    if distance == "whitened":
        deviations = np.sqrt(np.square(known).mean(axis=0))
        known, probes = known / deviations, probes / deviations
    if nearest == "class":
        known, persons = class_means(known, persons), np.unique(persons)
    squares = np.einsum("ij,ij->i", known, known)
    return np.asarray(persons[remoteness(probes @ known.T, squares, distance).argmin(axis=1)])


def remoteness(products: Floats, squares: Floats, distance: str) -> Floats:
    """Return (m, n) values that rank n faces for each of m probes, the nearest lowest.

    It takes their dot products and the faces' squared lengths. A probe's own length is the same
    in all its distances, so it is left out.
    """
    if distance == "cosine":
        return np.asarray(-products / np.sqrt(squares.clip(1e-24)))
    return squares - 2 * products


def class_sums(weights: Floats, classes: Codes) -> Floats:
    """Return the (classes, k) sums of (n, k) weights, lowest code first."""
    order = np.argsort(classes, kind="stable")
    return np.add.reduceat(weights[order], np.unique(classes[order], return_index=True)[1])


def class_means(weights: Floats, classes: Codes) -> Floats:
    return np.asarray(class_sums(weights, classes) / np.bincount(renumbered(classes))[:, None])


def fisher_directions(known: Floats, persons: Codes) -> Floats:
    """Return the (k, directions) Fisherfaces of (n, k) `pca` weights of the learned faces.

    Each has unit length, as an eigenvector has. The weights are uncorrelated, so scaling them
    makes their total scatter the identity, and only the persons' means need decomposing.
    """
    lengths, sizes = np.linalg.norm(known, axis=0), np.bincount(renumbered(persons))
    means = class_means(known, persons) / lengths * np.sqrt(sizes)[:, None]
    directions = np.linalg.svd(means, full_matrices=False)[2][: max(len(sizes) - 1, 1)] / lengths
    return np.asarray(directions.T / np.linalg.norm(directions, axis=1))
