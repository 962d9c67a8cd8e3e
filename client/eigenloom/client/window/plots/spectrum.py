"""The picture of the eigenvalues."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.window import theme
from eigenloom.client.window.plots.ticks import ticks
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

    image = _bars(heights, [powers.share(power) for power in ticks(powers)], size)
    image.paste(theme.WARNING, mask=_line(running, size, 2 * scale))
    return Spectrum(powers, heights, running, np.asarray(image))


def _bars(heights: Floats, rules: list[float], size: tuple[int, int]) -> Image.Image:
    """Draw bars over rules, both given as shares of the height. Only their sides need smoothing."""
    width, height = size[0] * _OVERSAMPLING, size[1]
    image = Image.new("L", (width, height))
    pen, pitch = ImageDraw.Draw(image), width / len(heights)
    gap = pitch / 8 if pitch >= 4 * _OVERSAMPLING else 0
    for n, share in enumerate(heights.tolist()):
        pen.rectangle((n * pitch + gap, (1 - share) * height, (n + 1) * pitch - gap, height), 255)
    plot = Image.new("RGB", size, theme.WELL)
    for y in (round((1 - share) * height) for share in rules):
        plot.paste(theme.COLUMN, (0, y, size[0], y + 1))
    plot.paste(theme.MUTED_ACCENT, mask=image.reduce((_OVERSAMPLING, 1)))
    return plot


def _line(shares: Floats, size: tuple[int, int], thickness: float) -> Image.Image:
    """Return the mask of a line through each bar's middle, at `shares` of the height."""
    width, height, thick = (round(length * _OVERSAMPLING) for length in (*size, thickness))
    image = Image.new("L", (width, height))
    across = (np.arange(len(shares)) + 0.5) * width / len(shares)
    points = np.column_stack([across, np.maximum((1 - shares) * height, thick / 2)])
    ImageDraw.Draw(image).line(points.ravel().tolist(), 255, thick)
    return image.reduce(_OVERSAMPLING)
