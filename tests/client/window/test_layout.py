from itertools import combinations

import pygame
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window.layout.bands import lay_out, scale_for
from eigenloom.client.window.scene import readings

SHAPES = [(112, 92), (225, 151), (640, 512, 3), (1350, 1350, 3), (61, 47, 3), (48, 200), (300, 20)]


@given(
    size=st.tuples(st.integers(640, 3840), st.integers(360, 2160)),
    shape=st.sampled_from(SHAPES),
    rank=st.sampled_from([1, 2, 39, 41, 80, 100, 5000]),
    dotted=st.booleans(),
    scale=st.sampled_from([None, 0.5, 1, 1.25, 2, 4]),
)
@example(size=(1280, 720), shape=(112, 92), rank=100, dotted=False, scale=None)
@example(size=(1280, 720), shape=(640, 512, 3), rank=5000, dotted=True, scale=4)
@example(size=(2560, 1440), shape=(640, 512, 3), rank=100, dotted=False, scale=None)
def test_nothing_overlaps_or_is_cut_off(size, shape, rank, dotted, scale):
    layout = lay_out(size, shape, rank, canvases=2 if dotted else 5, dotted=dotted, scale=scale)
    boxes = [
        *layout.controls.values(),
        *layout.thumbnails,
        *(box for canvas in layout.canvases for box in canvas),
        *(box for slider in layout.sliders for box in (slider.body, slider.value)),
    ]
    rects = [pygame.Rect(box) for box in boxes]
    bands = [pygame.Rect(band) for band in layout.bands.values()]
    assert len(layout.sliders) == min(rank, 80)
    assert bands[0].unionall(bands) == pygame.Rect((0, 0), size)
    assert not any(a.colliderect(b) for a, b in combinations(bands, 2))
    for n, rect in enumerate(rects):
        assert min(rect.size) > 0
        assert any(band.contains(rect) for band in bands)
        assert rect.collidelistall(rects) == [n]


@pytest.mark.parametrize("shape", SHAPES)
def test_pictures_keep_their_proportions(shape):
    for canvas in lay_out((1500, 900), shape, 100, canvases=5).canvases:
        picture = canvas.picture
        assert abs(picture.width * shape[0] - picture.height * shape[1]) <= max(shape[:2])


def test_a_scale_is_kept_to_unless_it_does_not_fit():
    assert scale_for((2560, 1440), 1) == 1
    assert scale_for((2560, 1440), 2) == 2
    assert scale_for((1920, 1080), 2) == 1.5


def test_type_is_as_large_as_windows_is_set_to_make_it_where_that_fits():
    assert scale_for((1920, 1080), None) < scale_for((1920, 1080), None, least=1.5) == 1.5
    assert scale_for((1280, 720), None, least=1.5) == 1


@pytest.mark.parametrize("sixteenths", range(8, 41))
def test_any_weight_and_number_fit_beside_their_slider(sixteenths):
    size = 80 * sixteenths, 45 * sixteenths
    layout = lay_out(size, (112, 92), 999, canvases=5, scale=sixteenths / 16)
    pen = Pen(pygame.Surface((1, 1)), layout.scale)
    room = layout.sliders[0].value.width - layout.px(3)
    for value in (sign * 9.9999 * 10.0**power for power in range(-4, 36) for sign in (1, -0.9)):
        for text in (readings.weight_text(value), readings.sd_text(value)):
            assert pen.width(text, theme.SMALL) <= room, text
    label = layout.sliders[0].track.x - layout.sliders[0].body.x - layout.px(7)
    for figure in "0123456789":
        assert pen.width("−" + figure * 5, theme.SMALL) <= room
        assert pen.width(figure * 3, theme.TINY) <= label
