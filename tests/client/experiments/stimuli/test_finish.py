import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from eigenloom.client import InvalidInputError
from eigenloom.client.experiments.stimuli import Finish


def tinted(face):
    return np.stack([face, face // 4 * 3, face // 2], axis=-1)


def test_the_default_finish_leaves_a_picture_untouched(orl_faces):
    image, achieved = Finish().apply(orl_faces[0])
    assert np.array_equal(image, orl_faces[0])
    assert (achieved.luminance, achieved.contrast) == pytest.approx((image.mean(), image.std()))


@given(
    face=st.integers(0, 399),
    luminance=st.floats(100, 150),
    contrast=st.floats(5, 35),
    size=st.sampled_from([None, (40, 60), (150, 120)]),
    mask=st.sampled_from(["none", "oval"]),
    colour=st.booleans(),
)
def test_the_rounded_picture_has_what_was_asked_and_what_is_recorded(
    orl_faces, face, luminance, contrast, size, mask, colour
):
    picture = tinted(orl_faces[face]) if colour else orl_faces[face]
    finish = Finish(mask=mask, luminance=luminance, contrast=contrast, size=size)
    image, achieved = finish.apply(picture)
    grey = np.asarray(Image.fromarray(image).convert("F"))[finish.opacity(picture.shape) == 1]
    assert (grey.mean(), grey.std()) == pytest.approx((luminance, contrast), abs=0.5)
    assert (grey.mean(), grey.std()) == pytest.approx(
        (achieved.luminance, achieved.contrast), abs=0.01
    )


def test_a_target_is_still_met_where_some_of_the_face_clips(orl_faces):
    image, achieved = Finish(luminance=90, contrast=50).apply(orl_faces[30])
    assert (image.mean(), image.std()) == pytest.approx((90, 50), abs=0.5)
    assert 0.01 < achieved.clipped <= np.isin(image, [0, 255]).mean()


def test_luminance_alone_shifts_every_level_alike(orl_faces):
    face = orl_faces[0] // 2
    image, _ = Finish(luminance=face.mean() + 20).apply(face)
    assert np.array_equal(image, face + 20)


def test_a_target_out_of_reach_is_refused_with_the_reason(orl_faces):
    with pytest.raises(InvalidInputError, match="past black or white"):
        Finish(luminance=240, contrast=60).apply(orl_faces[0])
    with pytest.raises(InvalidInputError, match="blank"):
        Finish(contrast=20).apply(np.full((20, 20), 7, np.uint8))


def test_the_oval_fades_smoothly_from_the_face_to_the_background():
    white = np.full((200, 100), 255, np.uint8)
    image, _ = Finish(mask="oval", feather=0.5, background=0).apply(white)
    column = image[:100, 50].astype(int)
    assert not column[:10].any()
    assert (column[55:] == 255).all()
    assert 0 <= np.diff(column).min() < np.diff(column).max() < 12
    assert np.array_equal(image, image[::-1, ::-1])
    hard, _ = Finish(mask="oval", feather=0, background=0).apply(white)
    assert hard.mean() / 255 == pytest.approx(np.pi / 4 * 0.8 * 0.9, abs=0.005)


def test_a_size_of_another_shape_pads_the_face_and_never_stretches_it(orl_faces):
    image, _ = Finish(size=(200, 112), background=(0, 0, 90)).apply(orl_faces[0])
    assert image.shape == (112, 200, 3)
    assert np.array_equal(image[:, 54:146, 1], orl_faces[0])
    assert (image[:, :54] == (0, 0, 90)).all()


@pytest.mark.parametrize(
    "setting",
    [
        {"mask": "square"},
        {"feather": 12},
        {"background": 0.5},
        {"background": [1, 2]},
        {"luminance": float("nan")},
        {"luminance": "128"},
        {"contrast": 0.2},
        {"size": [100_000, 100_000]},
    ],
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InvalidInputError, match=next(iter(setting))):
        Finish(**setting)
