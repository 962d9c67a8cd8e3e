import unicodedata

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ImageFont

from eigenloom.client.graphics import FONTS, theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen


def written(text, scale=1, width=200):
    pen = Pen(pygame.Surface((300, 60), depth=32), scale)
    pen.text(Box(0, 0, width, 60), text, (255, 255, 255), theme.BODY)
    return pygame.surfarray.array_red(pen.surface)


@pytest.mark.parametrize(("one", "other"), [("山田", "佐藤"), ("かお", "めだ"), ("민준", "서연")])
def test_two_names_in_an_east_asian_script_look_different(one, other):
    pygame.font.init()
    if not pygame.font.match_font("notosanscjkjp,microsoftyahei,hiraginosansgb"):
        pytest.skip("this system has no font for Chinese, Japanese and Korean")
    assert np.abs(written(one).astype(int) - written(other)).max() > 100


def test_a_name_whose_accents_are_apart_looks_the_same():
    name = "Nguyễn 민준"
    assert np.array_equal(written(unicodedata.normalize("NFD", name)), written(name))


def test_a_long_name_keeps_the_end_that_tells_it_apart():
    pen = Pen(pygame.Surface((1, 1)), 1)
    short = pen.shortened("session two/" * 9 + "017", theme.BODY, 120, keep_end=True)
    assert short.startswith("session")
    assert short.endswith("/017")
    assert pen.width(short, theme.BODY) <= 120


@given(
    st.builds(Box, *[st.integers(-9, 9)] * 2, *[st.integers(1, 60)] * 2),
    st.integers(0, 12),
    st.sampled_from([0.5, 1, 1.3125, 1.5, 2]),
)
def test_a_bordered_plate_is_a_smaller_plate_on_a_whole_one(box, radius, scale):
    one, two = (Pen(pygame.Surface((70, 70), depth=32), scale) for _ in range(2))
    one.plate(box, theme.WELL, radius, theme.ACCENT)
    two.plate(box, theme.ACCENT, radius)
    two.plate(box.inset(two.px(1), two.px(1)), theme.WELL, max(radius - 1, 0))
    assert one.surface.get_buffer().raw == two.surface.get_buffer().raw


@pytest.mark.parametrize("scale", [0.5, 1, 1.3125, 1.5, 2, 4])
@pytest.mark.parametrize("text", ["HELD", "−1432.0"])
def test_type_has_its_fonts_size_and_stands_on_the_baseline(text, scale):
    size = theme.BODY.size * scale
    reference = ImageFont.truetype(FONTS / "Inter-Regular.otf", 1000)
    ink = written(text, scale, 300) > 60
    across, down = np.flatnonzero(ink.any(axis=1)), np.flatnonzero(ink.any(axis=0))
    assert across[-1] + 1 == pytest.approx(reference.getlength(text) * size / 1000, rel=0.08, abs=3)
    capital = -reference.getbbox("H", anchor="ls")[1] * size / 1000
    edges = np.array(reference.getbbox(text, anchor="ls")[1::2]) * size / 1000
    assert (down[0], down[-1] + 1) == pytest.approx(30 + capital / 2 + edges, abs=1.5)


def test_a_pen_with_a_new_scale_writes_as_a_new_pen_does():
    pen = Pen(pygame.Surface((300, 60), depth=32), 1)
    for pen.scale in (1, 1.25, 2, 1):
        for text in ("Face 12", "12.5"):
            pen.surface.fill("black")
            pen.text(Box(0, 0, 200, 60), text, (255, 255, 255), theme.BODY)
            assert np.array_equal(pygame.surfarray.array_red(pen.surface), written(text, pen.scale))


@given(st.builds(Box, *[st.integers(-600, 1200)] * 4))
def test_a_fill_colours_its_box_and_nothing_else(box):
    pen, expected = Pen(pygame.Surface((1100, 140), depth=32), 1), np.zeros((1100, 140), bool)
    pen.fill(box, theme.TEXT)
    expected[max(box.x, 0) : max(box.right, 0), max(box.y, 0) : max(box.bottom, 0)] = True
    assert np.array_equal(pygame.surfarray.array_red(pen.surface) > 0, expected)


@given(st.text(max_size=30), st.sampled_from([0.5, 1, 1.3125, 2]), st.integers(30, 200))
def test_any_text_stays_within_its_width(text, scale, width):
    assert not written(text, scale, width)[width + 1 :].any()
