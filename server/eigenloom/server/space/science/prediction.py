"""How well weights predict a label for persons who were left out, and what chance would score."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.science.codes import Codes, Indices, Marks, places_within, renumbered

_FOLDS = 10
# The predictor sees no more than this, so that a score takes seconds on any model.
_MOST_FACES = 3000
_MOST_FACES_A_PERSON = 100
_MOST_WEIGHTS = 1000

_FACES_TO_TEST, _MOST_DEALS = 600, 5
_PENALTIES = 10.0 ** np.arange(-3, 3)  # times the training faces' mean squared length
_ROWS_AT_ONCE = 96  # so many faces' errors, for every penalty and label, stay in cache


@dataclass(frozen=True)
class Score:
    measure: str  # "accuracy", the mean of the two groups' own, or "correlation"
    score: float
    baseline: float  # the mean score of shuffled labels
    ceiling: float  # 95% of shuffled labels score no more than this
    p_value: float  # the share of labels, this one included, that score at least as well
    tested: int  # faces


def score_prediction(
    weights: Floats,
    values: Floats,
    persons: Codes,
    held: Floats,
    *,
    two_groups: bool,
    permutations: int,
    seed: int,
) -> Score:
    """Score ridge regression from (n, rank) weights to (n,) values, with (n,) persons kept apart.

    What the (n, c) `held` columns explain is taken from both sides, so the score is then a partial
    correlation. Each shuffled label goes through every step that the real one does.
    """
    random = np.random.default_rng(seed)
    rows = _sample(persons, random)
    persons = renumbered(persons[rows])
    features = weights[rows].astype(np.float64)
    features = features[:, np.argsort(-features.var(axis=0))[:_MOST_WEIGHTS]]
    design = np.column_stack([np.ones(len(rows)), held[rows]])
    classify = two_groups and not held.shape[1]

    values = values[rows]
    # Freedman and Lane's scheme: only what the held labels leave is exchangeable.
    explained = design @ np.linalg.lstsq(design, values, rcond=None)[0] if held.shape[1] else 0
    left = values - explained
    labels = np.column_stack([left, *_shuffles(left, persons, permutations, random)])
    labels += np.reshape(explained, (-1, 1))

    # In a small set, the luck of one deal into folds moves a score by several points.
    deals = min(max(_FACES_TO_TEST // len(rows), 1), _MOST_DEALS)
    scores = np.zeros(labels.shape[1])
    for _ in range(deals):
        folds = (random.permutation(persons.max() + 1) % _FOLDS)[persons]
        scores += _scores(features, labels, design, persons, folds, classify) / deals
    return Score(
        measure="accuracy" if classify else "correlation",
        score=float(scores[0]),
        baseline=float(scores[1:].mean()),
        ceiling=float(np.quantile(scores[1:], 0.95, method="higher")),
        p_value=float(np.mean(scores >= scores[0] - 1e-9)),
        tested=len(rows),
    )


def _scores(
    features: Floats,
    labels: Floats,
    design: Floats,
    persons: Codes,
    folds: Codes,
    classify: bool,
) -> Floats:
    """Return the (p,) scores of (n, p) labels, each fold predicted from the others alone."""
    predicted, actual = np.empty_like(labels), np.empty_like(labels)
    high = labels > 0
    for fold in np.unique(folds):
        test, train = folds == fold, folds != fold
        x, y, held = features[train], labels[train], design[train]
        inverse = np.linalg.pinv(held)
        on_x, on_y = inverse @ x, inverse @ y
        x -= held.dot(on_x)
        y -= held.dot(on_y)
        unseen = features[test] - design[test].dot(on_x)
        balance = _balance(high[train]) if classify else None
        predicted[test] = _ridge(x, y, held, inverse, persons[train], unseen, balance)
        actual[test] = labels[test] - design[test].dot(on_y)
    return _accuracies(predicted > 0, high) if classify else _correlations(predicted, actual)


def _sample(persons: Codes, random: np.random.Generator) -> Indices:
    """Return the rows to use: all of them, or a draw that keeps within the limits."""
    rows = random.permutation(len(persons))
    rows = rows[places_within(persons[rows]) < _MOST_FACES_A_PERSON]
    return np.sort(rows[:_MOST_FACES])


def _blocks(persons: Codes, most_rows: int = _MOST_FACES) -> Iterator[Indices]:
    """Yield (persons, size) tables of rows, each of persons who have as many faces."""
    order = np.argsort(persons, kind="stable")
    sizes = np.bincount(persons)[persons[order]]
    for size in np.unique(sizes):
        block, step = order[sizes == size].reshape(-1, size), max(most_rows // size, 1)
        yield from (block[first : first + step] for first in range(0, len(block), step))


def _shuffles(values: Floats, persons: Codes, count: int, random: np.random.Generator) -> Floats:
    """Return (count, n) shuffles that keep each person's values together.

    Shuffling face by face would treat ten photographs of a person as ten pieces of evidence.
    """
    own = values[np.unique(persons, return_index=True)[1]]
    if np.allclose(own[persons], values):
        return random.permuted(np.tile(own, (count, 1)), axis=1)[:, persons]
    shuffles = np.empty((count, len(values)))
    for block in _blocks(persons):
        order = random.permuted(np.tile(np.arange(len(block)), (count, 1)), axis=1)
        shuffles[:, block] = random.permuted(values[block][order], axis=2)
    return shuffles


def _ridge(
    x: Floats,
    y: Floats,
    held: Floats,
    inverse: Floats,
    persons: Codes,
    test: Floats,
    balance: Floats | None,
) -> Floats:
    """Fit each column of (n, p) `y`, with the penalty that best predicts a person left out.

    The (n, c) `held` columns, which have this (c, n) `inverse`, are already out of `x` and `y`.
    Returns the predictions for the (m, rank) `test` rows. With an (n, p) `balance`, they are less a
    cut: the mean, so weighted, of the predictions for each person left out.
    """
    wide = x.shape[1] >= len(x)
    squares, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
    kept = squares > max(squares[-1], 0) * 1e-10
    squares, vectors = squares[kept], vectors[:, kept]
    basis = vectors if wide else x @ (vectors / np.sqrt(squares))
    along = basis.T @ y
    penalties = _PENALTIES * squares.sum() / len(x)
    shares = squares / (squares + penalties[:, None])  # (penalties, k)

    losses, cuts = np.zeros((2, len(penalties), y.shape[1]))
    total = y.sum(axis=0)
    for at in _blocks(persons, _ROWS_AT_ONCE):
        labels, hats = y[at], held[at] @ inverse.T[at].swapaxes(1, 2)
        errors = _left_out_errors(labels, basis[at], hats, shares, along)
        losses += np.einsum("aijk,aijk->ak", errors, errors)
        if balance is not None:
            # Without a person, the mean label moves away from theirs. Left in, that shifts the cut
            # by the groups' sizes in the training fold, which betray the test fold's labels.
            labels -= (total - labels.sum(axis=1, keepdims=True)) / (len(y) - at.shape[1])
            parts = balance[at]
            cuts += np.einsum("ijk,ijk->k", labels, parts)
            cuts -= np.einsum("aijk,ijk->ak", errors, parts)
    best = losses.argmin(axis=0)
    test_along = test @ x.T @ basis if wide else test @ vectors * np.sqrt(squares)
    predicted = test_along @ (along / (squares[:, None] + penalties[best]))
    return np.asarray(predicted - cuts[best, np.arange(len(best))])


def _left_out_errors(
    y: Floats, basis: Floats, held: Floats, shares: Floats, along: Floats
) -> Floats:
    """Return the (penalties, m, size, p) errors in m persons' labels, each person left out.

    They follow from the person's block of the hat matrix, of which `held` is the design's part.
    """
    shrunk = basis * shares[:, None, None]
    missed = np.tensordot(shrunk, along, 1)
    np.subtract(y, missed, out=missed)
    left = np.eye(y.shape[1]) * (1 + 1e-9) - held - shrunk @ basis.swapaxes(1, 2)
    if y.shape[1] == 1:  # NumPy is slow over many tiny matrices
        return np.asarray(np.divide(missed, left, out=missed))
    return np.asarray(np.linalg.inv(left) @ missed)


def _balance(high: Marks) -> Floats:
    """Return the (n, p) weights of a mean, down each column, in which the two groups are equal."""
    count = high.sum(axis=0)
    of_high, of_low = (0.5 / each.clip(1) for each in (count, len(high) - count))
    return np.asarray(high * (of_high - of_low) + of_low)


def _accuracies(guessed: Marks, high: Marks) -> Floats:
    """Return the (p,) shares of (n, p) guesses that are right, averaged over the two groups."""
    right = guessed == high
    shares = [(right & side).sum(axis=0) / side.sum(axis=0).clip(1) for side in (high, ~high)]
    return np.asarray(np.mean(shares, axis=0))


def _correlations(left: Floats, right: Floats) -> Floats:
    left, right = left - left.mean(axis=0), right - right.mean(axis=0)
    lengths = np.linalg.norm(left, axis=0) * np.linalg.norm(right, axis=0)
    return np.asarray((left * right).sum(axis=0) / np.where(lengths > 0, lengths, 1))
