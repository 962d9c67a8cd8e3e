from types import SimpleNamespace

import numpy as np
import pygame
import pytest

from eigenloom.client.graphics import theme
from eigenloom.client.window.plots.spectrum import draw_spectrum
from eigenloom.client.window.state.groups import Group


@pytest.mark.parametrize("count", [1, 2, 30, 2000])
def test_the_running_sum_is_one_unbroken_line_through_its_values(count):
    values, width, height = 1 / np.arange(1, count + 1), 700, 200
    model, group = SimpleNamespace(eigenvalues=values), Group("", range(count))
    surface = draw_spectrum.__wrapped__(model, group, (width, height), 1).surface
    pixels = pygame.surfarray.array3d(surface).swapaxes(0, 1)
    inked = pixels[..., 0] > (theme.WARNING[0] + theme.MUTED_ACCENT[0]) / 2
    middles = (np.arange(count) + 0.5) * width / count
    heights = (1 - np.cumsum(values) / values.sum()) * height
    for x in range(int(middles[0]) + 2, int(middles[-1]) - 1):
        (rows,) = np.nonzero(inked[:, x])
        lowest, highest = np.interp([x - 2, x + 3], middles, heights)
        assert highest - 3 <= rows.min() <= rows.max() <= lowest + 3
    assert inked.sum() < 4 * (width + height)
