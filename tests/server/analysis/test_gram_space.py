import numpy as np
import pytest
from sklearn.decomposition import PCA

from eigenloom.server.analysis.gram_space import GramSpace, mixed, products_of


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
