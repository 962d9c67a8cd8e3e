"""The paper's equation 5, the iterative Widrow-Hoff rule, run to show how a memory learns.

With unit-length faces as the rows of F, the memory is always A = F.T @ C @ F. The rule therefore
runs on the n x n coefficients C, and needs only the faces' dot products.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace

_POINTS = 24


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
    if passes < 1:
        raise InvalidInputError(f"The number of passes is {passes}, but must be 1 or more.")
    if rate is not None and not 0 < rate < 2:
        raise InvalidInputError(f"The rate is {rate:g}. The rule converges only between 0 and 2.")
    lengths = np.sqrt(gram.diagonal())
    if not lengths.all():
        raise InvalidInputError("A face that is all black cannot be scaled to unit length.")
    unit = gram / np.outer(lengths, lengths)
    marks = np.unique(np.geomspace(1, passes, _POINTS).round().astype(np.intp))
    states = zip(range(1, passes + 1), coefficients(unit, rate), strict=False)
    measured = [_measures(state, unit) for number, state in states if number in marks]
    return LearningCurve(marks, *np.transpose(measured))


def coefficients(unit: Floats, rate: float | None = None) -> Iterator[Floats]:
    """Yield the (n, n) C after each pass over unit-length faces with dot products `unit`."""
    from scipy.linalg import solve_triangular

    identity = np.eye(len(unit))
    state = np.zeros_like(identity)
    for number in count(1):
        step = rate or 1 / number
        # Face i changes column i alone, by an error that depends on the columns before it. One
        # triangular solve therefore makes all n updates of a pass, exactly as if in turn.
        errors = step * (identity - state @ unit)
        changes = solve_triangular(
            step * unit, errors.T, lower=True, unit_diagonal=True, check_finite=False
        )
        state = state + changes.T
        yield state


def gram_of(space: FaceSpace, weights: Floats) -> Floats:
    """Return the (n, n) dot products of the pictures of (n, rank) weights, without making them."""
    scaled, origin = weights.astype(np.float64) * space.gain, space.origin.astype(np.float64)
    shared = scaled @ (space.eigenvectors @ space.origin)
    return np.asarray(scaled @ scaled.T + shared + shared[:, None] + origin @ origin)


def _measures(state: Floats, unit: Floats) -> tuple[float, float, float]:
    recalls = state @ unit  # column i is face i's recall, as a sum of the faces
    products = unit @ recalls
    along, squares = products.diagonal(), np.einsum("ij,ij->j", recalls, products)
    error = np.sqrt(max(float(np.mean(1 - 2 * along + squares)), 0))
    # Short of its limit A is not quite symmetric, so its eigenvalues may be complex.
    median = np.median(np.abs(np.linalg.eigvals(recalls)))
    return float(np.mean(along / np.sqrt(squares))), float(error), float(median)
