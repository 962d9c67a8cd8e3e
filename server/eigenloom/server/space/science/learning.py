"""The paper's equation 5, the iterative Widrow-Hoff rule, run to show how a memory learns.

With unit-length faces as the rows of F, each face's recall is always a sum of the faces. The rule
therefore runs on the n x n coefficients of those sums, and needs only the faces' dot products.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.recall import pixel_space

_POINTS = 24
# A pass takes about 5 n^3 operations, so these keep a curve to well under a minute.
_MOST_TAUGHT = 200
_MOST_PASSES = 10_000


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """The memory after each of m numbers of passes, which are evenly spaced on a log scale."""

    passes: NDArray[np.intp]  # (m,) from 1
    cosines: Floats  # (m,) the mean cosine of a learned face with its recall
    errors: Floats  # (m,) the root-mean-square length of f - Af, where f has length 1
    median_eigenvalues: Floats  # (m,) of A; every eigenvalue is 1 once learning is complete


def learning_curve(gram: Floats, passes: int, rate: float | None = None) -> LearningCurve:
    """Teach an empty memory the faces whose (n, n) dot products are `gram`, in order.

    The faces are scaled to unit length. Without a constant `rate`, pass t has the paper's 1/t.
    """
    if not 1 <= passes <= _MOST_PASSES:
        raise InvalidInputError(f"{passes} passes were asked for. Give 1 to {_MOST_PASSES:,}.")
    if rate is not None and not 0 < rate < 2:
        raise InvalidInputError(f"The rate is {rate:g}. The rule converges only between 0 and 2.")
    lengths = np.sqrt(gram.diagonal())
    if not lengths.all():
        raise InvalidInputError("A face that is all black cannot be scaled to unit length.")
    unit = gram / np.outer(lengths, lengths)
    marks = np.unique(np.geomspace(1, passes, _POINTS).round().astype(np.intp))
    measured = [_measures(each, unit) for each in recalls_after(unit, marks.tolist(), rate)]
    return LearningCurve(marks, *np.transpose(measured))


def recalls_after(unit: Floats, marks: Iterable[int], rate: float | None) -> Iterator[Floats]:
    """Yield (n, n) recalls after each rising number of passes: column i draws face i's.

    `unit` holds the dot products of the unit-length faces.
    """
    identity, lower = np.eye(len(unit)), np.tril(unit)
    upper = unit - lower

    def one_pass(step: float) -> Floats:
        # Each face's error depends on those of the faces before it. Solving for them together
        # makes all n updates of a pass, exactly as if in turn.
        return np.linalg.solve(identity + step * upper, identity - step * lower)

    errors, done = identity, 0
    constant = None if rate is None else one_pass(rate)
    for mark in marks:
        if constant is None:
            for number in range(done + 1, mark + 1):
                errors = errors @ one_pass(1 / number)
        else:
            errors = errors @ np.linalg.matrix_power(constant, mark - done)
        done = mark
        yield identity - errors


def lesson(model: FaceModel) -> Floats:
    """Return the (n, n) dot products of the faces to teach: an even sample of the learned ones."""
    space, learned = pixel_space(model.space), np.flatnonzero(model.learned)
    # More faces than eigenvectors would be mixtures of one another, and leave eigenvalues of 0.
    count = min(len(learned), _MOST_TAUGHT, space.rank + int(space.origin.any()))
    return _gram_of(space, model.profiles[learned[np.arange(count) * len(learned) // count]])


def _gram_of(space: FaceSpace, weights: Floats) -> Floats:
    """Return the (n, n) dot products of the pictures of (n, rank) weights, without making them."""
    scaled, origin = weights.astype(np.float64) * space.gain, space.origin.astype(np.float64)
    shared = scaled @ (space.eigenvectors @ space.origin)
    return np.asarray(scaled @ scaled.T + shared + shared[:, None] + origin @ origin)


def _measures(recalls: Floats, unit: Floats) -> tuple[float, float, float]:
    products = unit @ recalls
    along, squares = products.diagonal(), np.einsum("ij,ij->j", recalls, products)
    error = np.sqrt(max(float(np.mean(1 - 2 * along + squares)), 0))
    # Short of its limit A is not quite symmetric, so its eigenvalues may be complex.
    median = np.median(np.abs(np.linalg.eigvals(recalls)))
    return float(np.mean(along / np.sqrt(squares))), float(error), float(median)
