import numpy as np
import pytest
from PIL import Image

from eigenloom.client import EigenloomError
from eigenloom.client.experiments import stimuli


def weights(design):
    rows = np.array([stimulus.weights for stimulus in design.stimuli()])
    assert len(rows) == design.count
    return rows


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, atol=0.01)


@pytest.fixture
def profiles(models):
    return models["orl"].profiles.astype(float)


def test_a_continuum_has_even_steps_and_both_ends(model, profiles):
    assert_close(weights(stimuli.continuum(model, 1, "s2/2")), np.linspace(*profiles[[0, 11]], 11))


def test_caricatures_lie_on_the_line_from_a_named_norm(model, profiles):
    norm, face = profiles[200:399].mean(axis=0), profiles[4]
    design = stimuli.caricatures(model, 5, [-1, 0, 1, 2], norm="half=late")
    assert_close(weights(design), [2 * norm - face, norm, face, 2 * face - norm])


def test_an_axis_runs_along_the_difference_of_its_groups(model, profiles):
    low, middle, high = weights(stimuli.along_axis(model, "half", [-1, 0, 1], faces=3))
    assert_close(middle, profiles[2])
    # Two groups of nearly one size lie two SDs apart.
    difference = profiles[200:399].mean(axis=0) - profiles[:200].mean(axis=0)
    np.testing.assert_allclose(high - low, difference, rtol=0.01, atol=0.01)


def test_steps_divide_the_way_from_the_first_sd_to_the_last(model):
    assert stimuli.along_axis(model, "half", steps=4).count == 4
    stepped = stimuli.along_axis(model, "half", [-1, 1], steps=5)
    listed = stimuli.along_axis(model, "half", [-1, -0.5, 0, 0.5, 1])
    assert np.array_equal(weights(stepped), weights(listed))


def test_an_eigenvector_moves_its_own_weight_by_its_sd(model):
    expected = np.zeros((2, model.rank))
    expected[0, 1], expected[1, 4] = -2 * np.sqrt(model.eigenvalues[[1, 4]])
    moved = weights(stimuli.along_eigenvectors(model, [2, 5], [-2])) - model.average
    np.testing.assert_allclose(moved, expected, rtol=0.01, atol=0.01)


def test_averages_cross_their_labels_and_leave_out_blanks(model, profiles):
    design = stimuli.averages(model, "half", "2 söng")
    members = [slice(0, 200, 2), slice(1, 200, 2), slice(200, 399, 2), slice(201, 399, 2)]
    assert_close(weights(design), [profiles[rows].mean(axis=0) for rows in members])
    assert [each.conditions["n_faces"] for each in design.stimuli()] == [100, 100, 100, 99]
    assert_close(weights(stimuli.averages(model, "person"))[1], profiles[10:20].mean(axis=0))


def test_a_range_keeps_its_weights_and_takes_the_rest_from_the_average_face(server):
    paper = server.model("paper")
    face = paper.profile(7)
    (natural,) = weights(stimuli.ranges(paper, 7, "4-33"))
    assert_close(natural, [*paper.average[:3], *face[3:33], *paper.average[33:]])
    (stretched,) = weights(stimuli.ranges(paper, 7, "4-33", tone="stretch"))
    assert_close(stretched, paper.subset(face, "4-33"))


def test_random_faces_follow_their_seed_and_the_models_spread(model):
    many = weights(stimuli.random_faces(model, 500, seed=3, spread=0.5))
    assert np.array_equal(weights(stimuli.random_faces(model, 5, seed=3, spread=0.5)), many[:5])
    assert not np.isin(weights(stimuli.random_faces(model, 5, seed=4, spread=0.5)), many).any()
    assert ((many - model.average) / model.deviations).std() == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(
    "make",
    [
        lambda model, **only: stimuli.continuum(model, 1, 12, **only),
        lambda model, **only: stimuli.caricatures(model, 1, **only),
        lambda model, **only: stimuli.along_axis(model, "half", faces=1, **only),
        lambda model, **only: stimuli.random_faces(model, 3, around=1, **only),
    ],
)
def test_only_confines_the_change_to_some_eigenvectors(model, profiles, make):
    whole, confined = weights(make(model)), weights(make(model, only="1-20"))
    assert_close(confined[:, :20], whole[:, :20])
    assert_close(confined[:, 20:] - profiles[0, 20:], 0)


def test_a_face_can_be_a_saved_png_or_a_photograph(model, profiles, orl_faces, tmp_path):
    model.save(tmp_path / "saved.png", 3 * profiles[0])
    Image.fromarray(orl_faces[50]).save(tmp_path / "new.png")
    design = stimuli.continuum(model, tmp_path / "saved.png", str(tmp_path / "new.png"), 2)
    assert_close(weights(design), [3 * profiles[0], profiles[50]])


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda model: stimuli.continuum(model, 1, 2, 1), "steps is 1. Give a whole number from 2"),
        (lambda model: stimuli.along_axis(model, "half", [2], steps=5), "Give two"),
        (lambda model: stimuli.along_axis(model, "half", [-2, 0.5, 2], steps=5), "pass over 0.5"),
        (lambda model: stimuli.random_faces(model, 10**12), "1 to 1,000,000"),
        (lambda model: stimuli.continuum(model, 1, "nobody"), "no face 'nobody'"),
        (lambda model: stimuli.continuum(model, 1, "half=middle"), "early, late"),
        (lambda model: stimuli.continuum(model, 1, 2, only="shape"), "--method shape"),
        (lambda model: stimuli.mixes(model, 1, 2), "--method shape"),
        (lambda model: stimuli.averages(model, "age"), "It has: person, half"),
        (lambda model: stimuli.caricatures(model, 1, [np.nan]), "finite"),
        (lambda model: stimuli.along_eigenvectors(model, 0), "no eigenvector 0"),
        (lambda model: stimuli.random_faces(model, 1, seed=-1), "seed"),
    ],
)
def test_a_design_that_cannot_be_made_says_why(model, make, message):
    with pytest.raises(EigenloomError, match=message):
        make(model)
