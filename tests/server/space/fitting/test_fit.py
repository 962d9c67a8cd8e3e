import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA

from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting import capacity
from eigenloom.server.space.fitting.fit import METHODS, check_job, fit_model


def fit(pixels, **options):
    return fit_model(pixels, [f"f{number}" for number in range(len(pixels))], **options)


def worst_level(model, pixels):
    pictures, _ = model.space.render(model.profiles[model.learned])
    return np.abs(pictures.astype(int) - pixels[model.learned]).max()


@pytest.fixture(scope="module")
def models(orl_faces):
    return {method: fit(orl_faces, method=method) for method in METHODS}


@pytest.fixture
def few(orl_faces):
    return orl_faces[::10, ::4, ::4].copy()


def test_pca_gives_the_reference_eigenvalues_of_orl(models):
    model = models["pca"]
    assert model.eigenvalues[:3] == pytest.approx([2823910.1, 2069739.5, 1097046.1], abs=0.05)
    assert model.eigenvalues[:10].sum() / model.eigenvalue_total == pytest.approx(0.5995, abs=5e-5)
    assert model.space.rank == 399


def test_the_autoassociator_gives_the_reference_eigenvalues_of_orl(models):
    model = models["autoassociator"]
    assert model.eigenvalues[:3] == pytest.approx([362.9826, 6.3647, 2.8876], abs=5e-5)
    assert model.eigenvalues.sum() == pytest.approx(400)


def test_ninety_five_per_cent_of_orl_takes_190_eigenvectors(orl_faces):
    assert fit(orl_faces, variance=0.95).space.rank == 190


def test_eigenvalues_eigenvectors_and_profiles_agree_with_scikit_learn(orl_faces):
    pixels = orl_faces[::5]
    rows = pixels.reshape(len(pixels), -1).astype(float)
    oracle = PCA(40, svd_solver="full").fit(rows)
    model = fit(pixels, components=40)
    signs = np.sign(np.sum(oracle.components_ * model.space.eigenvectors, axis=1))
    np.testing.assert_allclose(model.eigenvalues, oracle.explained_variance_, rtol=1e-10)
    np.testing.assert_allclose(model.space.eigenvectors.T, oracle.components_.T * signs, atol=1e-6)
    np.testing.assert_allclose(model.profiles, oracle.transform(rows) * signs, atol=1e-3)
    np.testing.assert_allclose(model.deviations**2, oracle.explained_variance_, rtol=1e-5)


def test_the_autoassociator_has_the_eigenvectors_of_a_literal_memory_matrix(orl_faces):
    pixels = orl_faces[::40, ::12, ::12]
    rows = pixels.reshape(len(pixels), -1).astype(float)
    literal = sum(np.outer(face, face) / (face @ face) for face in rows)
    model = fit(pixels, method="autoassociator")
    vectors = model.space.eigenvectors
    np.testing.assert_allclose(vectors.T * model.eigenvalues @ vectors, literal, atol=1e-6)
    assert not model.space.render(np.zeros((1, 10)))[0].any()
    assert model.space.gain == pytest.approx(np.linalg.norm(rows, axis=1).mean())


@pytest.mark.parametrize("method", METHODS)
def test_every_learned_face_comes_back_as_it_was(models, orl_faces, method):
    assert worst_level(models[method], orl_faces) == 0


@given(
    count=st.integers(2, 12),
    shape=st.sampled_from([(1, 3), (3, 2), (5, 7), (4, 3, 3)]),
    spread=st.sampled_from([2, 255]),
    method=st.sampled_from(METHODS),
    seed=st.integers(0, 99),
)
def test_any_faces_give_orthonormal_eigenvectors_that_rebuild_them(
    count, shape, spread, method, seed
):
    pixels = np.random.default_rng(seed).integers(256 - spread, 256, (count, *shape), np.uint8)
    pixels[1].flat[0] = pixels[0].flat[0] ^ 1
    model = fit(pixels, method=method)
    vectors = model.space.eigenvectors
    np.testing.assert_allclose(vectors @ vectors.T, np.eye(len(vectors)), atol=2e-3)
    assert worst_level(model, pixels) == 0
    assert (model.deviations > 0).all()


def test_duplicates_add_no_eigenvector_but_one_changed_pixel_does(orl_faces):
    pixels = orl_faces[[*range(20), 3, 3, 7]]
    assert fit(pixels).space.rank == 19
    pixels[-1, 0, 0] += 1
    assert fit(pixels).space.rank == 20


@pytest.mark.parametrize("method", METHODS)
def test_novel_faces_get_profiles_but_teach_nothing(few, method):
    model = fit(few, method=method, learn=15, seed=3)
    alone = fit(few[model.learned], method=method)
    assert model.learned.sum() == 15
    assert model.hash == alone.hash
    np.testing.assert_allclose(model.profiles, alone.space.project(few), atol=2e-3)
    np.testing.assert_allclose(model.average, model.profiles.mean(axis=0), atol=1e-4)


def test_the_seed_decides_which_faces_are_learned(few):
    first, again, other = (fit(few, learn=15, seed=seed).learned for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_the_autoassociators_variance_is_a_share_of_what_eigenvector_1_leaves(few):
    rest = fit(few, method="autoassociator").eigenvalues[1:]
    kept = fit(few, method="autoassociator", variance=0.8).space.rank - 1
    assert rest[: kept - 1].sum() < 0.8 * rest.sum() <= rest[:kept].sum()


@pytest.mark.parametrize("method", METHODS)
def test_the_faces_order_changes_no_sign_even_with_mirror_images(few, method):
    pixels = np.concatenate([few[:10], few[:10, :, ::-1]])
    first, second = (fit(each, method=method).space for each in (pixels, pixels[::-1]))
    np.testing.assert_allclose(first.eigenvectors, second.eigenvectors, atol=1e-5)
    assert (first.eigenvectors.max(axis=1) >= -0.999 * first.eigenvectors.min(axis=1)).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "ica"}, "pca, autoassociator or shape"),
        ({"learn": 1}, "at least 2"),
        ({"learn": 41}, "only 40 faces"),
        ({"seed": -1}, "--seed"),
        ({"components": 0}, "1 or more"),
        ({"components": 40}, "at most 39"),
        ({"variance": 95}, "such as 0.95"),
        ({"variance": float("nan")}, "--variance"),
        ({"variance": 0.5, "components": 3}, "not both"),
    ],
)
def test_a_bad_option_is_named_with_its_range(few, options, message):
    with pytest.raises(InvalidInputError, match=message):
        fit(few, **options)


@pytest.mark.parametrize("method", METHODS)
def test_one_face_or_identical_faces_are_refused(few, method):
    with pytest.raises(InvalidInputError, match="at least 2 faces"):
        fit(few[:1], method=method)
    with pytest.raises(InvalidInputError, match="identical"):
        fit(few[[4, 4, 4]], method=method)


def test_the_autoassociator_names_a_black_face(few):
    few[5] = 0
    with pytest.raises(InvalidInputError, match="all black: f5"):
        fit(few, method="autoassociator")


def test_a_job_too_big_for_memory_is_refused_with_a_number_of_components_that_fits(monkeypatch):
    monkeypatch.setattr(capacity, "available_bytes", lambda: 1_500_000_000)
    job = {"count": 20_000, "size": 151 * 225, "method": "pca", "learn": None, "variance": None}
    with pytest.raises(InvalidInputError, match=r"1\.5 GB is free\. Pass --components 200\."):
        check_job(**job, components=None)
    check_job(**job, components=200)
    check_job(**job | {"variance": 0.9}, components=None)


def test_a_million_faces_at_full_rank_are_too_many_for_any_machine():
    with pytest.raises(InvalidInputError, match="--components"):
        check_job(10**6, 10**6, method="pca", learn=None, components=None, variance=None)
