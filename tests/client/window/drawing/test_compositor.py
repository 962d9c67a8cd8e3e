import random

import numpy as np
import pygame
import pytest

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.window.drawing.compositor import Compositor
from eigenloom.client.window.drawing.looks import draw
from eigenloom.client.window.drawing.surfaces import Surfaces
from eigenloom.client.window.widgets import Picture, Plate, Text, Veil

SIZE = 400, 400


def any_widget(chance):
    sides = chance.choice([(5, 60), (210, 300)])  # large pictures are made on other threads
    corner = chance.randint(-20, 300), chance.randint(-20, 300)
    box = Box(*corner, chance.randint(*sides), chance.randint(*sides))
    colour = chance.choice(theme.CATEGORIES)
    return chance.choice(
        [
            Picture(box, np.full((9, 7, 3), colour, np.uint8)),
            Plate(box, colour, chance.choice([0, 4, 12]), chance.choice([None, theme.TEXT])),
            Text(box, "Face 12", colour),
            Veil(box),
        ]
    )


def drawn_in_order(widgets, scale):
    pen = Pen(pygame.Surface(SIZE, depth=32), scale)
    for widget in widgets:
        pen.surface.set_clip(widget.box)
        if isinstance(widget, Picture):
            pen.fill(widget.box, tuple(widget.pixels[0, 0].tolist()))
        else:
            draw(widget, pen)
    return pygame.surfarray.array3d(pen.surface).astype(int)


@pytest.mark.parametrize("seed", range(6))
def test_after_any_changes_the_screen_is_as_if_every_widget_were_drawn_in_order(seed):
    chance, scale = random.Random(seed), (1, 1.5)[seed % 2]
    pen = Pen(pygame.Surface(SIZE, depth=32), scale)
    compositor, widgets = Compositor(pen, Surfaces()), [Plate(Box(0, 0, *SIZE), theme.PANEL)]
    for _ in range(15):
        widgets = widgets[:1] + [widget for widget in widgets[1:] if chance.random() < 0.8]
        for _ in range(chance.randint(0, 6)):
            widgets.insert(chance.randint(1, len(widgets)), any_widget(chance))
        compositor.paint(widgets)
        screen = pygame.surfarray.array3d(pen.surface)
        assert np.abs(screen - drawn_in_order(widgets, scale)).max() <= 2
