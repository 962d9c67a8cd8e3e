import numpy as np
import pytest
from sklearn.decomposition import PCA

from eigenloom.server.analysis.gram_space import GramSpace, mixed, mixed_rmse, products_of


@pytest.fixture(scope="module")
def faces(orl_faces):
    return orl_faces[::10, ::4, ::4]


def test_weights_errors_and_pictures_agree_with_scikit_learn(faces):
    learned, rows = np.arange(40) % 3 > 0, faces.reshape(40, -1).astype(float)
    fit = GramSpace(faces).fit(learned)
    peer = PCA(0.9, svd_solver="full").fit(rows[learned])
    count, rebuilt = peer.n_components_, peer.inverse_transform(peer.transform(rows))
    assert fit.count_for(0.9) == count
    assert np.allclose(abs(fit.weights[:, :count]), abs(peer.transform(rows)))
    assert np.allclose(fit.rmse(slice(count)), np.sqrt(np.square(rebuilt - rows).mean(axis=1)))
    assert np.allclose(fit.rebuild(faces, np.arange(40), count).reshape(40, -1), rebuilt, atol=0.01)


def test_cosines_are_those_of_recall_through_a_literal_memory(faces):
    learned, rows = np.arange(40) < 25, faces.reshape(40, -1).astype(float)
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    eigenvectors = np.linalg.eigh(units[learned].T @ units[learned])[1][:, ::-1][:, 5:15]
    recalls = units @ eigenvectors @ eigenvectors.T
    cosines = (recalls * units).sum(axis=1) / np.linalg.norm(recalls, axis=1)
    assert np.allclose(GramSpace(faces).fit(learned, centre=False).cosines(slice(5, 15)), cosines)


def test_recalls_from_dot_products_are_least_squares_fits_despite_a_duplicate(faces):
    faces, learned, keys = faces[[0, *range(39)]], np.arange(40) < 25, 255 - faces[-3:]
    rows = faces[learned].reshape(25, -1).astype(float)
    expected = np.linalg.lstsq(rows.T, keys.reshape(3, -1).T, rcond=None)[0].T @ rows
    shares = GramSpace(faces).shares(learned, products_of(keys, faces))
    assert np.allclose(mixed(faces, shares).reshape(3, -1), expected, atol=0.01)


def test_the_dot_products_of_the_brightest_pictures_are_exact():
    bright = np.random.default_rng(0).integers(253, 256, (5, 3001), np.uint8)
    assert np.array_equal(products_of(bright[:2], bright), bright[:2].astype(int) @ bright.T)


def test_the_errors_of_sums_are_those_of_their_clipped_pictures(orl_faces):
    faces, targets = orl_faces[:6], np.array([5, 0, 0])
    shares = np.random.default_rng(0).normal(0.2, 0.5, (2, 3, 6)) * [1, 0, 1, 1, 1, 0]
    errors = np.tensordot(shares, faces, 1).clip(0, 255) - faces[targets]
    expected = np.sqrt(np.square(errors).mean(axis=(2, 3)))
    assert np.allclose(mixed_rmse(faces, shares, targets), expected, atol=1e-3)
