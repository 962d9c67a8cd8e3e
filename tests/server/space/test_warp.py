import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.tri import LinearTriInterpolator
from matplotlib.tri import Triangulation as Oracle

from eigenloom.server.space.triangulation import Triangulation

SIZE = (60, 80)
MEAN = np.array([(x + y / 9, y + x / 7) for x in (16, 25, 34) for y in (22, 36, 50)])


@pytest.fixture(scope="module")
def triangulation():
    return Triangulation.around(MEAN, SIZE)


def offsets(seed, spread):
    return np.random.default_rng(seed).normal(0, spread, MEAN.shape)


@given(seed=st.integers(0, 999))
def test_the_map_agrees_with_matplotlibs_interpolation_over_triangles(triangulation, seed):
    moves = offsets(seed, 0.7)
    oracle = Oracle(*triangulation.vertices(moves).T, triangulation.triangles)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]] + 0.5
    expected = [LinearTriInterpolator(oracle, side)(x, y) - 0.5 for side in triangulation.rest.T]
    np.testing.assert_allclose(triangulation.map_to(moves), np.dstack(expected), atol=1e-3)


def test_the_mean_shape_leaves_a_face_as_it_is(triangulation):
    face = np.random.default_rng(0).integers(0, 256, (80, 60, 3), np.uint8)
    assert np.array_equal(triangulation.texture_of(face, 0 * MEAN), face)


@given(seed=st.integers(0, 999), spread=st.sampled_from([3, 30, 1e9]))
def test_no_shape_however_wild_reads_outside_the_picture(triangulation, seed, spread):
    places = triangulation.map_to(offsets(seed, spread)) + 0.5
    assert (places >= -1e-3).all()
    assert (places <= np.add(SIZE, 1e-3)).all()


def test_a_landmark_pushed_through_its_neighbour_folds_no_triangle(triangulation):
    moves = 0 * MEAN
    moves[4] = 1.3 * (MEAN[7] - MEAN[4])
    corners = triangulation.vertices(moves)[triangulation.triangles]
    assert (np.linalg.det(corners[:, 1:] - corners[:, :1]) > 0).all()


def test_what_lies_just_outside_the_landmarks_moves_with_them(triangulation):
    places = triangulation.map_to(0 * MEAN + (0, 4))
    assert 20 - places[20, 30, 1] > 2


def test_landmarks_outside_the_frame_leave_it_covered():
    tight = Triangulation.around(MEAN * 3 - 50, SIZE)
    y, x = np.mgrid[: SIZE[1], : SIZE[0]]
    np.testing.assert_allclose(tight.map_to(0 * MEAN), np.dstack([x, y]), atol=1e-3)
