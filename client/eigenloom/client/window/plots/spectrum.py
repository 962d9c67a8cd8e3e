"""The picture of the eigenvalues."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pygame
from PIL import Image, ImageDraw

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.plots.ground import blank, ticks
from eigenloom.client.window.state.groups import Group
from eigenloom.client.window.state.sliders import Span

_OVERSAMPLING = 3
_STRETCH = 128  # pixels across: the line is oversampled in boxes that hug it


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A bar for each eigenvalue on a logarithmic scale, and a line for their running sum."""

    powers: Span  # of ten, from the foot of the plot to its top
    heights: Floats  # (n,) of the bars, as shares of the plot's
    running: Floats  # (n,) the share of the sum, up to and with each
    surface: pygame.Surface


def eigenvector_at(group: Group, share: float) -> int:
    """Return the index of the eigenvector whose bar is at `share` of the way across."""
    return group.indices[min(max(int(share * len(group.indices)), 0), len(group.indices) - 1)]


@lru_cache(maxsize=4)
def draw_spectrum(model: Model, group: Group, size: tuple[int, int], scale: float) -> Spectrum:
    values = model.eigenvalues[group.indices]
    logarithms = np.log10(values)
    powers = Span(math.floor(logarithms.min() - 0.1), logarithms.max() + 0.2)
    heights = (logarithms - powers.low) / (powers.high - powers.low)
    running = np.cumsum(values) / values.sum()

    (width, height), surface = size, blank(size)
    for power in ticks(powers):
        surface.fill(theme.COLUMN, (0, round((1 - powers.share(power)) * height), width, 1))
    for n, share in enumerate(heights.tolist()):
        surface.fill(theme.MUTED_ACCENT, bar(n, len(values), share, size))
    _draw_line(surface, running, 2 * scale)
    return Spectrum(powers, heights, running, surface)


def bar(n: int, count: int, share: float, size: tuple[int, int]) -> Box:
    """Return the nth of `count` bars in a plot of `size`, with a `share` of its height."""
    pitch, tall = size[0] / count, round(share * size[1])
    left, right = round(n * pitch), round((n + 1) * pitch)
    gap = round(pitch / 5) if pitch >= 4 else 0
    return Box(left + gap // 2, size[1] - tall, max(right - left - gap, 1), tall)


def _draw_line(surface: pygame.Surface, shares: Floats, thickness: float) -> None:
    """Draw through each bar's middle, at rising `shares` of the height.

    SDL has no thick, smooth line.
    """
    width, height = surface.get_size()
    across = (np.arange(len(shares)) + 0.5) * width / len(shares)
    points = np.column_stack([across, np.maximum((1 - shares) * height, thickness / 2)])
    # Pillow cuts off fractions, which would round a point that lies outside a box the other way.
    fine = (points * _OVERSAMPLING).astype(int)
    for left in range(0, width, _STRETCH):
        first, last = np.searchsorted(across, (left - thickness, left + _STRETCH + thickness))
        near = slice(max(first - 1, 0), last + 1)
        top, bottom = (points[near][[-1, 0], 1] + (-thickness - 1, thickness + 1)).astype(int)
        large = Image.new("L", (_STRETCH * _OVERSAMPLING, (bottom - top) * _OVERSAMPLING))
        path = fine[near] - (left * _OVERSAMPLING, top * _OVERSAMPLING)
        ImageDraw.Draw(large).line(path.ravel().tolist(), 255, round(thickness * _OVERSAMPLING))
        ink = Image.new("RGB", (_STRETCH, bottom - top), theme.WARNING)
        ink.putalpha(large.reduce(_OVERSAMPLING))
        surface.blit(pygame.image.frombuffer(ink.tobytes(), ink.size, "RGBA"), (left, top))
