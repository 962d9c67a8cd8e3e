from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenloom.errors import EigenloomError
from eigenloom.server.space.science import prediction, ridge
from eigenloom.server.space.science.axes import direction, fit_axis
from eigenloom.server.space.science.codes import copy_codes, person_codes
from eigenloom.server.space.science.ridge import PENALTIES, Ridge


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape)


def test_two_groups_give_the_difference_of_their_means_for_one_deviation():
    weights, is_b = normal(0, 40, 6), np.arange(40) < 10
    axis = fit_axis(weights, ["b" if each else "a" for each in is_b])
    difference = weights[is_b].mean(axis=0) - weights[~is_b].mean(axis=0)
    assert (axis.low, axis.high) == ("a", "b")
    np.testing.assert_allclose(axis.direction, difference * is_b.std(ddof=1))


@given(seed=st.integers(0, 1000), scale=st.floats(0.01, 1000), held=st.integers(0, 3))
def test_a_direction_is_the_labels_coefficient_in_a_multiple_regression(seed, scale, held):
    weights, values, others = np.split(normal(seed, 20, 6 + held), [5, 6], axis=1)
    design = np.column_stack([values / values.std(ddof=1), np.ones(20), others])
    expected = np.linalg.lstsq(design, weights, rcond=None)[0][0]
    np.testing.assert_allclose(direction(weights, values[:, 0] * scale + 7, others), expected)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), rank=st.sampled_from([4, 30]), rows_at_once=st.integers(1, 8))
def test_the_predictor_agrees_with_ridge_refitted_without_each_person(seed, rank, rows_at_once):
    def predicted(penalty, x, y, test):
        # Plain ridge regression with an intercept.
        mean = x.mean(axis=0)
        centred = x - mean
        slope = np.linalg.solve(centred.T @ centred + penalty * np.eye(rank), centred.T @ y)
        return y.mean() + (test - mean) @ slope

    x, test, persons = normal(seed, 15, rank), normal(seed + 1, 3, rank), np.arange(15) ** 2 // 40
    x -= x.mean(axis=0)
    y = x[:, 0] + normal(seed + 2, 15)
    y -= y.mean()
    left_out = {
        penalty: np.concatenate(
            [
                predicted(penalty, x[persons != p], y[persons != p], x[persons == p])
                for p in range(5)
            ]
        )
        for penalty in PENALTIES * np.square(x).sum() / 15
    }
    best = min(left_out, key=lambda penalty: np.square(left_out[penalty] - y).sum())
    # Each copy of the label takes its cut from one face, and so shows what was predicted for it.
    with patch.object(ridge, "_ROWS_AT_ONCE", rows_at_once):
        fitted = Ridge(x, np.ones((15, 1)), persons, test, np.ones((len(test), 1)))
    labels = np.tile(y[:, None], 15)
    (outer, _), (less_cuts, _) = fitted.predict(labels), fitted.predict(labels, np.eye(15))
    intercepts = [y[persons != person].mean() for person in persons]
    np.testing.assert_allclose((outer - less_cuts)[0], left_out[best] - intercepts, atol=1e-4)
    np.testing.assert_allclose(outer[:, 0], predicted(best, x, y, test), atol=1e-6)


@pytest.mark.parametrize("unit", [3, 1e-45, 1e45])
@pytest.mark.parametrize("holds_one_person", [False, True])
def test_rounding_chooses_no_penalty(unit, holds_one_person):
    persons, labels = np.arange(36) // 3, normal(2, 36, 50).astype(float)
    held = np.column_stack([np.ones(36), persons == 0])[:, : 1 + holds_one_person]
    x, test = normal(0, 36, 8).astype(float), normal(1, 5, 8).astype(float)
    expected = Ridge(x, held, persons, test, held[-5:]).predict(labels)[0]
    reversed_rows = Ridge(x[::-1], held[::-1], persons[::-1], test, held[-5:])
    found = reversed_rows.predict(labels[::-1] * unit)[0] / unit
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_a_fold_whose_labels_are_all_alike_predicts_no_difference():
    fitted = Ridge(normal(0, 8, 3), np.ones((8, 1)), np.arange(8), normal(1, 2, 3), np.ones((2, 1)))
    assert not fitted.predict(np.zeros((8, 4)), np.ones((8, 4)))[0].any()


def test_a_score_does_not_depend_on_what_was_scored_before():
    weights, values, other = normal(0, 40, 6), normal(1, 40).tolist(), normal(2, 40).tolist()
    jobs = [
        (weights, values, {}),
        (weights, other, {}),
        (normal(3, 40, 6), values, {}),
        (weights, values, {"holding": {"other": other}}),
        (weights, values, {"persons": [at // 2 for at in range(40)]}),
        (weights, [None, *values[1:]], {}),
        (weights, values, {"seed": 1}),
    ]
    alone = []
    for rows, label, options in jobs:
        prediction._ridge.cache_clear()
        alone.append(fit_axis(rows, label, **options).prediction)
    assert [fit_axis(rows, label, **options).prediction for rows, label, options in jobs] == alone
    assert len(set(alone)) == len(jobs)


@pytest.mark.parametrize(("unit", "zero"), [(1e-12, 0), (1e40, 0), (1, 2e7)])
def test_a_score_does_not_depend_on_the_units_of_its_label(unit, zero):
    weights, persons = normal(0, 40, 6), [at // 2 for at in range(40)]
    values = weights[:, 0] + 3 * normal(1, 40)
    usual, other = (
        vars(fit_axis(weights, each.tolist(), persons=persons).prediction)
        for each in (values, values * unit + zero)
    )
    assert other == pytest.approx(usual, abs=1e-6)


@pytest.mark.parametrize("value", [np.inf, -1.797e308])
def test_a_rating_too_large_to_square_is_refused(value):
    with pytest.raises(EigenloomError, match="too large"):
        fit_axis(normal(0, 10, 3), [value, *range(9)])


def test_a_label_that_only_follows_identity_scores_at_chance():
    persons = np.arange(120) // 6
    weights = normal(0, 20, 40)[persons] + 0.1 * normal(1, 120, 40)
    values = ["ab"[person % 2] for person in persons]
    assert fit_axis(weights, values, persons=persons.tolist()).prediction.p_value > 0.05
    assert fit_axis(weights, values).prediction.score > 0.95  # what ignoring persons would claim


def test_a_face_that_is_rated_many_times_never_predicts_itself():
    faces = np.arange(100) % 20
    axis = fit_axis(normal(2, 20, 40)[faces], normal(3, 20)[faces].tolist())
    assert axis.persons == 20
    assert axis.prediction.p_value > 0.05


def test_a_label_that_varies_within_persons_is_found():
    persons, smiling = np.arange(40) // 2, np.arange(40) % 2
    weights = normal(0, 30, 8)[persons] + np.outer(smiling, np.full(8, 2))
    found = fit_axis(weights, [("no", "yes")[s] for s in smiling], persons=persons.tolist())
    assert found.prediction.score > 0.9
    assert found.prediction.baseline == pytest.approx(0.5, abs=0.05)


def test_p_values_of_meaningless_labels_are_uniform():
    scores = [
        fit_axis(normal(seed, 310, 2), normal(seed + 99, 310).tolist(), permutations=19).prediction
        for seed in range(40)
    ]
    p_values = np.array([score.p_value for score in scores])
    assert (p_values <= 0.05).sum() <= 5  # of a binomial whose mean is 2
    assert p_values.mean() == pytest.approx(0.525, abs=0.1)


def test_a_large_majority_earns_no_score():
    found = fit_axis(normal(4, 100, 5), ["rare"] * 10 + ["usual"] * 90).prediction
    assert found.baseline == pytest.approx(0.5, abs=0.05)
    assert found.score < 0.7


def test_holding_a_label_removes_what_it_explains():
    age, noise = normal(5, 2, 80)
    weights = np.outer(age, [3, 0, 0]) + 0.3 * normal(6, 80, 3)
    rating = (age + 0.5 * noise).tolist()
    free, held = fit_axis(weights, rating), fit_axis(weights, rating, holding={"age": age.tolist()})
    assert free.direction[0] > 2
    assert free.prediction.p_value == 0.005
    assert abs(held.direction[0]) < 0.3
    assert held.prediction.p_value > 0.05


@pytest.mark.parametrize(
    ("ends", "low", "high", "faces"),
    [
        ({}, "b", "c", 15),
        ({"high": "a"}, "not a", "a", 19),
        ({"low": "c", "high": "a"}, "c", "a", 12),
    ],
)
def test_the_ends_of_many_categories_are_named(ends, low, high, faces):
    axis = fit_axis(normal(0, 20, 3), [*"aaaabbbbbbbcccccccc", None], permutations=19, **ends)
    assert (axis.low, axis.high, axis.faces) == (low, high, faces)


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        ([1.0] * 8, {}, "1 for every face"),
        ([*"aaaaaaaa"], {}, "'a' for every face"),
        ([*"aaaaaaab"], {}, "'b' for 1"),
        ([1.0, 2.0, *[None] * 6], {}, "has it for 2"),
        ([*"aaaabbbb"], {"high": "c"}, "never 'c'"),
        ([*"aaaabbbb"], {"holding": {"twin": [*"xxxxyyyy"]}}, "Nothing of rating is left"),
        ([*"aaaabbbb"], {"permutations": 10**6}, "19 to 2000"),
    ],
)
def test_a_label_that_makes_no_axis_says_why(values, options, cause):
    with pytest.raises(EigenloomError, match=cause):
        fit_axis(normal(0, 8, 3), values, **options)


@pytest.mark.parametrize(("count", "shots"), [(4, 1), (12, 1), (4, 3), (12, 3)])
def test_a_meaningless_label_scores_a_half_however_few_the_persons(count, shots):
    persons = np.arange(count * shots) // shots
    values, baselines = ["ab"[each % 2] for each in persons], []
    for seed in range(48 // count):  # four persons can be paired in only three ways
        weights = normal(seed, count, 100)[persons] + 0.3 * normal(99, len(persons), 100)
        axis = fit_axis(weights, values, persons=persons.tolist(), permutations=19, seed=seed)
        baselines.append(axis.prediction.baseline)
    assert np.mean(baselines) == pytest.approx(0.5, abs=0.08)


def test_persons_are_numbered_without_gaps_when_faces_repeat():
    copies = copy_codes(np.array([[1.0], [1.0], [2.0], [2.0], [3.0]]))
    assert person_codes(copies, None).tolist() == [0, 0, 1, 1, 2]
    assert person_codes(copies, "abcdb").tolist() == [0, 0, 1, 1, 0]
    assert person_codes(copies, "aabba").tolist() == [0, 0, 1, 1, 0]
