import cmath

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.server.photos.files.decoding import picture_of
from eigenloom.server.photos.framing import Framing


@given(st.floats(12, 150), st.floats(-3.1, 3.1), st.floats(0.7, 1.5))
def test_spots_at_the_eyes_land_on_the_standard_eye_positions(distance, angle, crop):
    half = cmath.rect(distance / 2, angle)
    spots = [140.3 + 130.6j - half, 140.3 + 130.6j + half]
    rows, columns = np.mgrid[:260, :280] + 0.5
    shine = sum(
        np.exp(-(abs(columns + 1j * rows - spot) ** 2) / (distance / 9) ** 2) for spot in spots
    )
    eyes = np.array([[spot.real, spot.imag] for spot in spots])
    framing = Framing.on_eyes(eyes, (151, 225), crop)

    face = framing.cut(picture_of(np.rint(shine * 240).astype(np.uint8), colour=False))

    rows, columns = np.mgrid[:225, :151] + 0.5
    expected = [[75.5 - 29 * crop, 99], [75.5 + 29 * crop, 99]]
    for side, position in zip((columns < 75.5, columns > 75.5), expected, strict=True):
        weights = face * side
        centre = np.average(columns, weights=weights), np.average(rows, weights=weights)
        np.testing.assert_allclose(centre, position, atol=0.25)
    np.testing.assert_allclose(framing.from_photograph(eyes), expected)
    np.testing.assert_allclose(framing.to_photograph(np.array(expected)), eyes)


def test_stripes_finer_than_the_face_become_an_even_grey():
    stripes = np.tile(np.array([0, 0, 255, 255], np.uint8), (600, 150))
    face = Framing(300 + 300j, cmath.rect(4.7, 0.2), (60, 60)).cut(
        picture_of(stripes, colour=False)
    )
    assert 124 <= face.min() <= face.max() <= 131


def test_a_frame_past_the_edge_continues_the_photograph():
    picture = picture_of(np.full((30, 20), 77, np.uint8), colour=False)
    for centre, step in ((0j, 1), (500 + 15j, 3j), (10 + 15j, 80)):
        assert (Framing(centre, step, (40, 40)).cut(picture) == 77).all()
