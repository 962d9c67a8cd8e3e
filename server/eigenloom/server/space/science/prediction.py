"""How well weights predict a label for persons who were left out, and what chance would score."""

import hashlib
import threading
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from eigenloom.arrays import Floats
from eigenloom.server.space.science.codes import (
    Codes,
    Indices,
    Marks,
    blocks,
    places_within,
    renumbered,
)
from eigenloom.server.space.science.ridge import Ridge

_FOLDS = 10
# The predictor sees no more than this, so that a score takes seconds on any model.
_MOST_FACES = 3000
_MOST_FACES_A_PERSON = 100
_MOST_WEIGHTS = 1000

_FACES_TO_TEST, _MOST_DEALS = 600, 5
_REMEMBERED_BYTES = 16 << 20


@dataclass(frozen=True)
class Score:
    measure: str  # "accuracy", the mean of the two groups' own, or "correlation"
    score: float
    baseline: float  # the mean score of shuffled labels
    ceiling: float  # 95% of shuffled labels score no more than this
    p_value: float  # the share of labels, this one included, that score at least as well
    tested: int  # faces


@dataclass(frozen=True, eq=False)
class _Faces:
    features: Floats  # (n, rank)
    design: Floats  # (n, c): a constant, and the held columns
    persons: Codes  # (n,)

    @cached_property
    def digest(self) -> bytes:
        digest = hashlib.sha256(repr((self.features.shape, self.design.shape)).encode())
        for each in (self.features, self.design, self.persons):
            digest.update(each.tobytes())
        return digest.digest()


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
    faces = _Faces(features, design, persons)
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
        scores += _scores(faces, labels, folds, classify) / deals
    return Score(
        measure="accuracy" if classify else "correlation",
        score=float(scores[0]),
        baseline=float(scores[1:].mean()),
        ceiling=float(np.quantile(scores[1:], 0.95, method="higher")),
        p_value=float(np.mean(scores >= scores[0] - 1e-9)),
        tested=len(rows),
    )


def _scores(faces: _Faces, labels: Floats, folds: Codes, classify: bool) -> Floats:
    """Return the (p,) scores of (n, p) labels, each fold predicted from the others alone."""
    predicted, actual = np.empty_like(labels), np.empty_like(labels)
    high = labels > 0
    for fold in np.unique(folds):
        test = folds == fold
        balance = _balance(high[~test]) if classify else None
        predicted[test], explained = _ridge(faces, test).predict(labels[~test], balance)
        actual[test] = labels[test] - explained
    return _accuracies(predicted > 0, high) if classify else _correlations(predicted, actual)


# A study's raters rate the same faces, and so share this, which is half the work.
@cached(
    LRUCache(_REMEMBERED_BYTES, lambda ridge: ridge.nbytes),
    lambda faces, test: (faces.digest, test.tobytes()),
    threading.Lock(),
)
def _ridge(faces: _Faces, test: Marks) -> Ridge:
    features, design, train = faces.features, faces.design, ~test
    return Ridge(features[train], design[train], faces.persons[train], features[test], design[test])


def _sample(persons: Codes, random: np.random.Generator) -> Indices:
    """Return the rows to use: all of them, or a draw that keeps within the limits."""
    rows = random.permutation(len(persons))
    rows = rows[places_within(persons[rows]) < _MOST_FACES_A_PERSON]
    return np.sort(rows[:_MOST_FACES])


def _shuffles(values: Floats, persons: Codes, count: int, random: np.random.Generator) -> Floats:
    """Return (count, n) shuffles that keep each person's values together.

    Shuffling face by face would treat ten photographs of a person as ten pieces of evidence.
    """
    own = values[np.unique(persons, return_index=True)[1]]
    if abs(own[persons] - values).max() <= 1e-6 * values.std():
        return random.permuted(np.tile(own, (count, 1)), axis=1)[:, persons]
    shuffles = np.empty((count, len(values)))
    for block in blocks(persons, len(persons)):
        order = random.permuted(np.tile(np.arange(len(block)), (count, 1)), axis=1)
        shuffles[:, block] = random.permuted(values[block][order], axis=2)
    return shuffles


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
