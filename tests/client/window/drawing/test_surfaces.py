import weakref

import numpy as np
import pytest

from eigenloom.client.graphics.box import Box
from eigenloom.client.window.drawing.surfaces import Surfaces
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.widgets import Picture


def test_a_picture_is_fitted_again_only_for_another_size():
    surfaces, pixels = Surfaces(), np.zeros((20, 10), np.uint8)
    first = surfaces.of(Picture(Box(0, 0, 30, 60), pixels))
    assert surfaces.of(Picture(Box(0, 0, 30, 60), pixels, Mode.LEVELS)) is not first
    assert surfaces.of(Picture(Box(7, 9, 30, 60), pixels)) is first
    assert surfaces.of(Picture(Box(0, 0, 15, 30), pixels)).get_size() == (15, 30)


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize("size", [(5, 10), (10, 20), (30, 60)])
@pytest.mark.parametrize("shape", [(20, 10), (20, 10, 3)])
def test_a_surface_goes_when_its_pixels_do(shape, size, mode):
    surfaces, picture = Surfaces(), Picture(Box(0, 0, *size), np.zeros(shape, np.uint8), mode)
    surface = weakref.ref(surfaces.of(picture))
    assert surface() is not None
    del picture
    assert surface() is None
