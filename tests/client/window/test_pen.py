import unicodedata

import numpy as np
import pygame
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.client.graphics import theme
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


@given(st.text(max_size=30), st.sampled_from([0.5, 1, 1.3125, 2]), st.integers(30, 200))
def test_any_text_stays_within_its_width(text, scale, width):
    assert not written(text, scale, width)[width + 1 :].any()
