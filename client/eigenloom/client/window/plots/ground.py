"""What every plot is drawn on: a dark ground, ruled at round numbers."""

import math

import pygame

from eigenloom.client.graphics import theme
from eigenloom.client.window.state.sliders import Span


def blank(size: tuple[int, int]) -> pygame.Surface:
    surface = pygame.Surface(size, depth=32)
    surface.fill(theme.WELL)
    return surface


def ticks(span: Span, most: int = 9) -> list[int]:
    """Return at most so many round, whole numbers within a span."""
    least = max((span.high - span.low) / (most - 1), 1)
    power = 10 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return list(range(math.ceil(span.low / step) * step, math.floor(span.high) + 1, step))
