import json
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.science.calibration import calibrate
from eigenloom.server.space.science.recognition import recognise

PERSONS = np.arange(400) // 10
# Cross-validation speaks for photographs drawn as the learned ones were. ORL's come in sittings.
SHOTS = np.random.default_rng(0).permuted(np.tile(np.arange(10), (40, 1)), axis=1).ravel()
LEARNED = (PERSONS < 30) & (SHOTS < 5)


@pytest.fixture(scope="module")
def faces(orl_faces):
    return np.ascontiguousarray(orl_faces[:, ::3, ::3])


def judged(model, face, **options):
    return recognise(model, face[None], **options)[0]


def trained(faces, chosen, **options):
    indices = np.arange(400)[chosen]
    model = fit_model(faces[chosen], [str(index) for index in indices], **options)
    model = replace(model, persons=tuple(f"s{person}" for person in PERSONS[chosen]))
    return replace(model, thresholds=json.loads(json.dumps(calibrate(model, faces[chosen]))))


@pytest.mark.parametrize("options", [{}, {"components": 25}, {"method": "autoassociator"}])
def test_the_calibrated_rates_hold_for_faces_that_were_never_seen(faces, options):
    foretold, measured = Counter(), Counter()
    for quarter in range(4):  # every person is a stranger once
        known = quarter != PERSONS % 4
        model = trained(faces, known & (SHOTS < 5), **options)
        for name, (count, tested) in model.thresholds["rates"].items():
            foretold[name] += count / tested / 4
        for index in np.flatnonzero(known & (SHOTS >= 7)):
            identity = judged(model, faces[index]).identity
            measured["novel faces named rightly"] += (identity == f"s{PERSONS[index]}") / 360
        for found in recognise(model, faces[~known]):
            measured["strangers given a name"] += (found.identity is not None) / 400
            measured["strangers taken for faces"] += found.is_face / 400
    for name in ("strangers given a name", "strangers taken for faces"):
        assert measured[name] == pytest.approx(foretold[name], abs=0.1), name
    # A face that is left out has four of its person's photographs to match, and a novel one five.
    assert 0 < measured["novel faces named rightly"] - foretold["novel faces named rightly"] < 0.15
    assert measured["novel faces named rightly"] > 0.7
    assert measured["strangers given a name"] < 0.2


def test_distances_are_those_between_pictures(faces):
    model, probe = trained(faces, LEARNED), faces[~LEARNED][0].astype(float)
    found = judged(model, faces[~LEARNED][0], count=4)
    distances = np.sqrt(np.mean((faces[LEARNED] - probe) ** 2, axis=(1, 2)))
    nearest = np.argsort(distances)[:4]
    assert [name for name, _ in found.faces] == [model.faces[index] for index in nearest]
    np.testing.assert_allclose([between for _, between in found.faces], distances[nearest], 1e-4)
    assert len({name for name, _ in found.persons}) == 4

    rows = faces[LEARNED].reshape(150, -1).astype(float)
    squares = np.linalg.lstsq((rows[1:] - rows[0]).T, probe.ravel() - rows[0], rcond=None)[1]
    assert found.distance == pytest.approx(np.sqrt(squares[0] / probe.size), 1e-4)


@pytest.mark.parametrize("method", ["pca", "autoassociator"])
@pytest.mark.parametrize("noise", [0, 0.5, 3, 8, 30])
def test_the_distance_from_face_space_is_right_however_small_it_is(faces, method, noise):
    model, rows = trained(faces, LEARNED, method=method), faces[LEARNED].reshape(150, -1)
    probe = (
        (rows[7] + np.random.default_rng(0).normal(0, noise, rows.shape[1])).round().clip(0, 255)
    )
    origin = rows.mean(axis=0) if method == "pca" else 0.0
    basis, target = (rows - origin).T, probe - origin
    left = target - basis @ np.linalg.lstsq(basis, target, rcond=1e-9)[0]
    found = judged(model, probe.astype(np.uint8).reshape(faces.shape[1:]))
    assert found.distance == pytest.approx(np.sqrt(np.mean(left**2)), 1e-3, 0.01)


def test_any_number_of_faces_are_listed_nearest_first_and_copies_in_their_order(faces):
    model = trained(faces, LEARNED)
    model = replace(model, profiles=model.profiles[np.arange(150) % 50])
    found = judged(model, faces[399], count=1000)
    listed = [(between, model.faces.index(name)) for name, between in found.faces]
    assert listed == sorted(listed)
    assert (len(set(listed)), len(found.persons)) == (150, 30)


def test_blanks_and_noise_are_not_faces(faces):
    model, shape = trained(faces, LEARNED), faces.shape[1:]
    noise = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    for picture in (noise, *(np.full(shape, level, np.uint8) for level in (0, 60, 128, 255))):
        found = judged(model, picture)
        assert (found.is_face, found.identity) == (False, None)


def test_thresholds_follow_the_faces(faces):
    whole, faint = (trained(each, LEARNED).thresholds for each in (faces, faces // 2))
    assert faint["face"] == pytest.approx(whole["face"] / 2, 0.02)
    assert faint["identity"] == pytest.approx(whole["identity"] / 2, 0.02)


@pytest.mark.parametrize("copies", [1, 2])
def test_one_photograph_a_person_names_nobody_however_often_it_is_copied(faces, copies):
    found = judged(trained(faces, np.repeat(np.arange(0, 400, 10), copies)), faces[11])
    assert found.identity is None
    assert "No stranger threshold" in found.verdict
    assert found.persons[0][0] == "s1"


@pytest.mark.parametrize("chosen", [[0, 10], [0, 1, 2], [0, 1, 10, 11]])
@pytest.mark.parametrize("method", ["pca", "autoassociator"])
def test_the_smallest_sets_still_know_their_own_faces(faces, chosen, method):
    found = judged(trained(faces, chosen, method=method), faces[0])
    assert found.is_face
    assert found.faces[0][0] == "0"


def test_smooth_shading_is_not_a_face(faces):
    model = trained(faces, LEARNED)
    y, x = np.indices(faces.shape[1:]) / np.reshape(faces.shape[1:], (2, 1, 1))
    for shading in (x, 1 - y, (x + y) / 2, 1 - np.hypot(x - 0.5, y - 0.5)):
        assert not judged(model, (255 * shading).astype(np.uint8)).is_face


def test_the_face_threshold_is_that_of_the_whole_model_without_one_person(orl_faces):
    faces = np.ascontiguousarray(orl_faces[:, ::2, ::2])
    rows = faces.reshape(400, -1).astype(float)
    rows -= rows.mean(axis=0)
    # A constant column makes the span of the other faces an affine one.
    inverse = np.linalg.inv(rows @ rows.T + 1e10)
    blocks = inverse.reshape(40, 10, 40, 10)[np.arange(40), :, np.arange(40)]
    distances = np.sqrt(np.linalg.inv(blocks).diagonal(axis1=1, axis2=2) / rows.shape[1])
    expected = np.quantile(distances, 0.99)
    assert trained(faces, slice(None)).thresholds["face"] == pytest.approx(expected, 0.05)


def test_duplicates_do_not_disturb_a_model_that_kept_more_eigenvectors_than_a_refit_has(faces):
    once = np.arange(0, 400, 7)
    plain = trained(faces, once, components=50).thresholds
    doubled = trained(faces, np.repeat(once, 2), components=50).thresholds
    assert doubled["face"] == pytest.approx(plain["face"], 0.1)
