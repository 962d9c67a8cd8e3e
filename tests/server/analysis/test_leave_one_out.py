"""Each short cut, against refitting without every face."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.errors import InvalidInputError
from eigenloom.server.analysis.classifiers import identify
from eigenloom.server.analysis.gram_space import GramSpace
from eigenloom.server.analysis.leave_one_out import LeaveOneOut


@st.composite
def spaces(draw):
    random = np.random.default_rng(draw(st.integers(0, 999)))
    shape = draw(st.integers(4, 12)), 2, draw(st.integers(2, 9))
    faces = random.integers(1, 256, shape, np.uint8)
    more = draw(st.sampled_from([faces[:0], faces[:2], faces[:, :, ::-1]]))
    return GramSpace(np.concatenate([faces, more]))


@pytest.mark.parametrize("small_rank", [2, 100], ids=["secular equation", "decomposition"])
@given(space=spaces(), centre=st.booleans())
def test_leaving_a_face_out_gives_what_refitting_does(small_rank, space, centre):
    without = LeaveOneOut(space, centre=centre)
    with patch("eigenloom.server.analysis.leave_one_out._SMALL_RANK", small_rank):
        fits = list(without.fits())
    for fit, span, error in zip(fits, *without.full_rank(), strict=True):
        again = space.fit(fit.learned, centre=centre)
        products = again.weights @ again.weights.T
        assert fit.rank == span == again.rank
        assert np.allclose(fit.weights @ fit.weights.T, products, atol=1e-6 * products.max())
        assert np.allclose(fit.rmse(slice(1)), again.rmse(slice(1)), atol=1e-3)
        assert error == pytest.approx(again.rmse(slice(None))[~fit.learned][0], abs=1e-2)


def test_leaving_out_the_only_face_that_differs_is_refused():
    faces = np.random.default_rng(0).integers(0, 256, (2, 4, 5), np.uint8)[[0, 0, 1]]
    with pytest.raises(InvalidInputError, match="The 2 faces to learn do not differ"):
        list(LeaveOneOut(GramSpace(faces), centre=True).fits())


@given(space=spaces(), centre=st.booleans(), variance=st.floats(0.1, 0.99))
def test_the_eigenvectors_kept_for_a_variance_suffice_without_any_face(space, centre, variance):
    count = LeaveOneOut(space, centre=centre).count_for(variance)
    for learned in ~np.eye(len(space.gram), dtype=bool):
        assert space.fit(learned, centre=centre).count_for(variance) <= count


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("distance", ["euclidean", "cosine"])
@pytest.mark.parametrize("nearest", ["neighbour", "class"])
def test_at_full_rank_the_same_persons_are_named_with_no_fit(centre, distance, nearest):
    random = np.random.default_rng(0)
    space = GramSpace(random.integers(0, 256, (13, 4, 5), np.uint8))
    classes = np.arange(13) // (3 if nearest == "class" else 1)
    expected = []
    for learned in ~np.eye(13, dtype=bool):
        weights = space.fit(learned, centre=centre).weights
        arguments = weights[learned], classes[learned], weights[~learned]
        expected.extend(identify(*arguments, nearest=nearest, distance=distance))
    assert LeaveOneOut(space, centre=centre).nearest(classes, distance).tolist() == expected
