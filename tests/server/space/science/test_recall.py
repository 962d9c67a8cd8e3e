"""The paper's equations 1 to 5, against a literal matrix A made from tiny faces."""

import weakref

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.science.learning import learning_curve, lesson, recalls_after
from eigenloom.server.space.science.recall import recall

LEARNED = 8


@pytest.fixture(scope="module")
def tiny(orl_faces):
    """Eight faces to learn and four novel ones, 7 x 6."""
    return np.ascontiguousarray(orl_faces[:120:10, 8::16, 6::16])


@pytest.fixture(scope="module")
def memory(tiny):
    return fit_model(tiny[:LEARNED], list("abcdefgh"), method="autoassociator")


@pytest.fixture(scope="module")
def unit(tiny):
    return unit_rows(tiny[:LEARNED])


def unit_rows(pictures):
    rows = pictures.reshape(len(pictures), -1).astype(float)
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def equation_1(unit):
    return sum(np.outer(face, face) for face in unit)


def equation_5(unit, passes, rate):
    matrix = np.zeros((unit.shape[1],) * 2)
    for number in range(1, passes + 1):
        for face in unit:
            matrix += (rate or 1 / number) * np.outer(face - matrix @ face, face)
    return matrix


def test_the_eigenvectors_sum_to_the_matrix_of_outer_products(memory, unit):
    pairs = zip(memory.eigenvalues, memory.space.eigenvectors, strict=True)
    equation_3 = sum(value * np.outer(vector, vector) for value, vector in pairs)
    np.testing.assert_allclose(equation_3, equation_1(unit), atol=1e-5)


def test_hebbian_recall_is_the_matrix_times_the_key(memory, tiny, unit):
    equation_2 = unit_rows(unit_rows(tiny) @ equation_1(unit))
    found = recall(memory.space, memory.eigenvalues, tiny, rule="hebbian")
    np.testing.assert_allclose(unit_rows(found.pictures), equation_2, atol=1e-5)
    np.testing.assert_allclose(found.cosines, (equation_2 * unit_rows(tiny)).sum(axis=1), atol=1e-5)


def test_widrow_hoff_recall_is_where_the_iterative_rule_ends(memory, tiny, unit):
    keys = tiny.reshape(len(tiny), -1)
    expected = keys @ equation_5(unit, 1000, 1).T
    found = recall(memory.space, memory.eigenvalues, tiny)
    np.testing.assert_allclose(found.pictures.reshape(keys.shape), expected, atol=0.01)
    errors = np.sqrt(np.mean((expected.clip(0, 255) - keys) ** 2, axis=1))
    np.testing.assert_allclose(found.rmse, errors, atol=0.01)


def test_a_range_uses_only_those_eigenvectors_of_the_matrix(memory, tiny, unit):
    vectors = np.linalg.eigh(equation_1(unit))[1][:, ::-1][:, [0, 2, 3]]
    found = recall(memory.space, memory.eigenvalues, tiny, eigenvectors=[0, 2, 3])
    expected = tiny.reshape(len(tiny), -1) @ vectors @ vectors.T
    np.testing.assert_allclose(found.pictures.reshape(expected.shape), expected, atol=0.01)


@settings(max_examples=15)
@given(passes=st.integers(1, 12), rate=st.none() | st.floats(0.05, 1.9))
def test_the_rule_on_coefficients_is_the_rule_on_the_matrix(unit, passes, rate):
    *_, recalls = recalls_after(unit @ unit.T, [passes // 2, passes], rate)
    np.testing.assert_allclose(unit.T @ recalls, equation_5(unit, passes, rate) @ unit.T, atol=1e-9)


@pytest.mark.parametrize("method", ["autoassociator", "pca"])
@pytest.mark.parametrize("rate", [None, 1])
def test_the_curve_measures_the_literal_matrix(tiny, unit, method, rate):
    model = fit_model(tiny[:LEARNED], list("abcdefgh"), method=method)
    curve = learning_curve(lesson(model), 30, rate)
    matrix = equation_5(unit, 30, rate)
    recalls = unit @ matrix.T
    assert curve.passes[[0, -1]].tolist() == [1, 30]
    measured = curve.cosines[-1], curve.errors[-1], curve.median_eigenvalues[-1]
    expected = (
        (unit_rows(recalls) * unit).sum(axis=1).mean(),
        np.sqrt(np.square(recalls - unit).sum(axis=1).mean()),
        np.median(np.sort(np.abs(np.linalg.eigvals(matrix)))[-LEARNED:]),
    )
    np.testing.assert_allclose(measured, expected, atol=1e-4)


@given(seed=st.integers(0, 1000))
def test_hidden_pixels_are_never_read_and_the_rest_fit_by_least_squares(memory, tiny, seed):
    random = np.random.default_rng(seed)
    known = random.permutation(np.arange(42) < 25).reshape(7, 6)
    keys = np.where(known, tiny, random.integers(0, 256, tiny.shape)).astype(np.uint8)
    learned = tiny[:LEARNED].astype(float)
    mixtures = np.linalg.lstsq(learned[:, known].T, tiny[:, known].T, rcond=None)[0]
    found = recall(memory.space, memory.eigenvalues, keys, known=known)
    np.testing.assert_allclose(found.pictures, np.tensordot(mixtures.T, learned, 1), atol=0.02)
    assert found.rmse[:LEARNED].max() < 0.01


@pytest.mark.parametrize("count", [12, 25, 40, 5000])
def test_a_mask_of_any_size_gives_the_shortest_weights_that_fit(orl_faces, count):
    model = fit_model(orl_faces[:240:10], [""] * 24, method="autoassociator")
    known, key = (np.arange(112 * 92) < count).reshape(112, 92), orl_faces[399:]
    seen = model.space.eigenvectors[:, :count].astype(float) * model.space.gain
    expected = np.linalg.lstsq(seen.T, key.ravel()[:count], rcond=None)[0]
    for _ in range(2):  # the second time, the mask is remembered
        found = recall(model.space, model.eigenvalues, key, known=known)
        np.testing.assert_allclose(found.weights[0], expected, atol=1e-4 * np.abs(expected).max())


def test_a_remembered_mask_does_not_keep_a_model_in_memory(tiny):
    model = fit_model(tiny, [""] * 12)
    recall(model.space, model.eigenvalues, tiny, known=np.tri(7, 6, dtype=bool))
    space = weakref.ref(model.space)
    del model
    assert space() is None


@pytest.mark.parametrize("rate", [0, 2, float("nan")])
def test_a_rate_that_cannot_converge_is_refused(unit, rate):
    with pytest.raises(InvalidInputError, match="between 0 and 2"):
        learning_curve(unit @ unit.T, 5, rate)
