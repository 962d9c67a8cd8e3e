"""The picture of the eigenvalues."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.plots.ground import blank, ticks
from eigenloom.client.window.state.groups import Group
from eigenloom.client.window.state.sliders import Span

_OVERSAMPLING = 3


@dataclass(frozen=True, eq=False)
class Spectrum:
    """A bar for each eigenvalue on a logarithmic scale, and a line for their running sum."""

    powers: Span  # of ten, from the foot of the plot to its top
    heights: Floats  # (n,) of the bars, as shares of the plot's
    running: Floats  # (n,) the share of the sum, up to and with each
    pixels: Pixels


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

    (width, height), (surface, pixels) = size, blank(size)
    for power in ticks(powers):
        surface.fill(theme.COLUMN, (0, round((1 - powers.share(power)) * height), width, 1))
    for n, share in enumerate(heights.tolist()):
        surface.fill(theme.MUTED_ACCENT, bar(n, len(values), share, size))
    _draw_line(pixels, running, 2 * scale)
    return Spectrum(powers, heights, running, pixels)


def bar(n: int, count: int, share: float, size: tuple[int, int]) -> Box:
    """Return the nth of `count` bars in a plot of `size`, with a `share` of its height."""
    pitch, tall = size[0] / count, round(share * size[1])
    left, right = round(n * pitch), round((n + 1) * pitch)
    gap = round(pitch / 5) if pitch >= 4 else 0
    return Box(left + gap // 2, size[1] - tall, max(right - left - gap, 1), tall)


def _draw_line(pixels: Pixels, shares: Floats, thickness: float) -> None:
    """Draw through each bar's middle, at `shares` of the height. SDL has no thick, smooth line."""
    height, width, thick = (round(side * _OVERSAMPLING) for side in (*pixels.shape[:2], thickness))
    across = (np.arange(len(shares)) + 0.5) * width / len(shares)
    points = np.column_stack([across, np.maximum((1 - shares) * height, thick / 2)])
    large = Image.new("L", (width, height))
    ImageDraw.Draw(large).line(points.ravel().tolist(), 255, thick)
    cover = np.asarray(large.reduce(_OVERSAMPLING)).ravel()
    at, flat = np.flatnonzero(cover), pixels.reshape(-1, 3)
    flat[at] = flat[at] + np.subtract(theme.WARNING, flat[at]) * (cover[at, None] / 255)
