import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting import blocks, capacity, krylov
from eigenloom.server.space.fitting.decomposition import decompose, gram_eigenvectors, gram_matrix


def by_svd(rows, centre):
    """Return the eigenvalues and eigenvectors in plain float64."""
    rows = rows.astype(float)
    if centre:
        rows = (rows - rows.mean(axis=0)) / np.sqrt(len(rows) - 1)
    else:
        rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    _, roots, vectors = np.linalg.svd(rows, full_matrices=False)
    return roots**2, vectors


@pytest.fixture
def rows(orl_faces):
    return orl_faces[:, ::4, ::4].reshape(400, -1)


@pytest.fixture
def searching(monkeypatch):
    monkeypatch.setattr(capacity, "is_exact", lambda *_: False)
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 100_000)


@given(width=st.integers(1, 20_000), levels=st.sampled_from([(0,), (0, 1, 255), (1, 2), (99, 130)]))
def test_the_gram_matrix_of_pixels_equals_integer_arithmetic(width, levels):
    pixels = np.random.default_rng(width).choice(levels, (5, width))
    assert (gram_matrix(pixels.astype(np.uint8)) == pixels @ pixels.T).all()


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("shape", [(12, 50), (50, 12)])
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_wide_and_tall_matrices_in_many_blocks_agree_with_an_svd(monkeypatch, centre, shape, dtype):
    monkeypatch.setattr(blocks, "BLOCK_VALUES", 128)
    matrix = np.random.default_rng(0).uniform(100, 200, shape).astype(dtype)
    chosen = np.arange(1, len(matrix))
    found = decompose(matrix, centre=centre, chosen=chosen)
    values, vectors = by_svd(matrix[chosen], centre)
    rank = len(found.eigenvalues)
    assert rank == np.count_nonzero(values > 1e-9)
    np.testing.assert_allclose(found.eigenvalues, values[:rank], rtol=1e-9)
    np.testing.assert_allclose(abs(found.eigenvectors), abs(vectors[:rank]), atol=1e-5)
    rebuilt = found.origin + found.weights @ found.eigenvectors
    np.testing.assert_allclose(rebuilt, matrix[chosen], atol=1e-3)
    assert found.eigenvalue_total == pytest.approx(values.sum())


def test_one_gram_matrix_serves_for_any_subset_of_the_faces(rows):
    kept = np.arange(1, 30)
    values, vectors = gram_eigenvectors(gram_matrix(rows[:30])[np.ix_(kept, kept)])
    expected, directions = by_svd(rows[kept], centre=True)
    weights = (rows[kept] - rows[kept].mean(axis=0)) @ directions[:28].T
    np.testing.assert_allclose(values / 28, expected[:28])
    np.testing.assert_allclose(abs(vectors.T * np.sqrt(values)), abs(weights), atol=1e-6)


def test_finding_only_the_largest_eigenvectors_gives_the_same_ones(monkeypatch, rows):
    whole = decompose(rows[:60], components=7)
    monkeypatch.setattr(capacity, "is_partial", lambda *_: True)
    np.testing.assert_allclose(
        decompose(rows[:60], components=7).eigenvectors, whole.eigenvectors, atol=1e-6
    )


@pytest.mark.usefixtures("searching")
@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("passes", [3, 8])
def test_the_inexact_solver_is_within_the_error_that_it_states(monkeypatch, rows, centre, passes):
    monkeypatch.setattr(krylov, "MAX_PASSES", passes)
    found = decompose(rows, centre=centre, components=10)
    values, _ = by_svd(rows, centre)
    assert np.abs(found.eigenvalues / values[:10] - 1).max() <= found.error
    assert (found.error <= krylov.TARGET_ERROR) == (passes == 8)
    assert found.eigenvalue_total == pytest.approx(values.sum())
    np.testing.assert_allclose(found.eigenvectors @ found.eigenvectors.T, np.eye(10), atol=1e-5)
    projected = (rows - found.origin) @ found.eigenvectors.T
    np.testing.assert_allclose(found.weights, projected, atol=0.02)


@pytest.mark.usefixtures("searching")
@pytest.mark.parametrize(("centre", "rank"), [(True, 5), (False, 6)])
def test_the_inexact_solver_makes_no_eigenvectors_of_rounding_noise(rows, centre, rank):
    found = decompose(np.tile(rows[:6], (60, 1)), centre=centre, components=10)
    assert len(found.eigenvalues) == rank


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize(("variance", "is_searched"), [(0.3, True), (0.55, True), (0.95, False)])
def test_a_large_sets_share_of_variance_is_searched_for_while_that_pays(
    monkeypatch, rows, centre, variance, is_searched
):
    monkeypatch.setattr(capacity, "is_exact", lambda _n, _d, sought: not sought or sought > 30)
    monkeypatch.setattr(capacity, "FIRST_GUESS", 3)
    values = by_svd(rows, centre)[0][not centre :]
    needed = np.count_nonzero(values.cumsum() < variance * values.sum()) + 1
    found = decompose(rows, centre=centre, variance=variance)
    np.testing.assert_allclose(found.eigenvalues[not centre :], values[:needed], rtol=1e-3)
    assert (found.error is not None) == is_searched


def test_values_that_are_not_numbers_are_refused():
    with pytest.raises(InvalidInputError, match="NaN"):
        decompose(np.array([[1, 2, np.nan], [3, 4, 5]]))
