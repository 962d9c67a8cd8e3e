import shutil
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid

from eigenloom.server.analysis import splits
from eigenloom.server.analysis.evaluation import evaluate
from eigenloom.server.analysis.options import EvaluationOptions
from eigenloom.server.photos.face_set import SHAPE_OPTIONS, PhotoOptions, load_faces
from eigenloom.server.space.science.codes import codes_of
from eigenloom.server.training import TrainingOptions, train

ORL_PERSONS = [f"s{1 + face // 10}" for face in range(400)]


@pytest.fixture(scope="module")
def yale_errors(data):
    load = cache(lambda name: load_faces(data / "yale" / name, PhotoOptions(align="none")))

    def yale_errors(name, **options):
        faces, options = load(name), EvaluationOptions(leave_one_out=True, **options)
        outcomes = evaluate(faces.pixels, [name[:9] for name in faces.names], options)
        assert sum(len(each.guesses) for each in outcomes) == 165
        return sum(len(each.wrong) for each in outcomes)

    return yale_errors


@pytest.mark.parametrize(("count", "right"), [(10, 168), (40, 177), (80, 179), (199, 180)])
def test_orl_gives_the_reference_counts(orl_faces, count, right):
    options = EvaluationOptions(learn_first=5, components=count)
    (outcome,) = evaluate(orl_faces, ORL_PERSONS, options)
    assert (len(outcome.guesses), len(outcome.wrong)) == (200, 200 - right)


@pytest.mark.parametrize(("name", "errors"), [("Cropped", [30, 20]), ("Original", [37, 31])])
def test_yale_gives_the_reference_counts(yale_errors, name, errors):
    assert [yale_errors(name, eigenvectors=each) for each in ("1-30", "4-33")] == errors
    assert yale_errors(name, fisherfaces=True) <= 5


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        ({"distance": "cosine"}, KNeighborsClassifier(1, metric="cosine")),
        ({"distance": "whitened"}, KNeighborsClassifier(1)),
        ({"nearest": "class"}, NearestCentroid()),
        ({"fisherfaces": True}, KNeighborsClassifier(1)),
    ],
)
def test_each_recogniser_names_the_same_persons_as_scikit_learn(orl_faces, options, peer):
    faces = orl_faces[:200, ::8, ::8]
    rows, persons, learned = faces.reshape(200, -1), np.arange(200) // 10, np.arange(200) % 10 < 3
    pca = PCA(25, whiten=options.get("distance") == "whitened", svd_solver="full")
    weights = pca.fit(rows[learned]).transform(rows)
    if "fisherfaces" in options:
        lda = LinearDiscriminantAnalysis(solver="eigen").fit(weights[learned], persons[learned])
        weights = weights @ (lda.scalings_ / np.linalg.norm(lda.scalings_, axis=0))[:, :19]
    expected = peer.fit(weights[learned], persons[learned]).predict(weights[~learned])
    chosen = EvaluationOptions(learn_first=3, components=25, **options)
    (outcome,) = evaluate(faces, ORL_PERSONS[:200], chosen)
    assert list(outcome.guesses.values()) == expected.tolist()
    assert outcome.wrong


def test_a_person_who_was_never_learned_is_not_counted_as_an_error(orl_faces):
    outcomes = evaluate(orl_faces[:21], ORL_PERSONS[:21], EvaluationOptions(leave_one_out=True))
    assert [len(each.guesses) for each in outcomes] == [1] * 20 + [0]
    assert not outcomes[-1].wrong


def test_a_shape_model_names_and_rebuilds_as_one_trained_without_the_held_faces(data, tmp_path):
    for path in sorted((data / "london/neutral_front").glob("[0-9]*"))[:20]:  # each with its .tem
        shutil.copyfile(path, tmp_path / path.name)
    faces = load_faces(tmp_path, replace(SHAPE_OPTIONS, size=(48, 64)))
    persons = np.arange(10) % 2
    options = EvaluationOptions(learn=7, splits=1, method="shape", components=6)
    (outcome,) = evaluate(faces.pixels, persons.tolist(), options, faces.landmarks)

    model = train(faces, TrainingOptions("shape", learn=7, components=6))
    known, held = model.profiles[model.learned], model.profiles[~model.learned]
    expected = KNeighborsClassifier(1).fit(known, persons[model.learned]).predict(held)
    differences = model.space.render(held)[0] - faces.pixels[~model.learned].astype(float)
    assert outcome.guesses == dict(zip(np.flatnonzero(~model.learned), expected, strict=True))
    np.testing.assert_allclose(outcome.rmse, np.sqrt(np.mean(differences**2, (1, 2, 3))), atol=0.05)


@given(st.lists(st.integers(0, 4), min_size=5, max_size=30), st.integers(2, 5), st.integers(0, 99))
def test_splits_share_out_each_persons_faces(names, count, seed):
    persons = codes_of(names)
    sizes, held = np.bincount(persons), ~np.array(splits.folds(persons, count, seed))
    assert (held.sum(axis=0) == 1).all()
    assert all(np.ptp(held[:, persons == each].sum(axis=1)) <= 1 for each in set(persons))
    learned = splits.some_of_each(persons, count, seed)
    assert np.array_equal(np.bincount(persons[learned]), sizes.clip(max=count))
    learned = splits.whole_persons(persons, 0.5, seed)
    assert not set(persons[learned]) & set(persons[~learned])
