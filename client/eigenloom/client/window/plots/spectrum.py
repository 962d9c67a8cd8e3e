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

    width, height = size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING
    image = Image.new("RGB", (width, height), theme.WELL)
    pen, pitch = ImageDraw.Draw(image), width / len(values)
    for power in ticks(powers):
        y = (1 - powers.share(power)) * height
        pen.line((0, y, width, y), theme.COLUMN, _OVERSAMPLING)
    gap = pitch / 8 if pitch >= 4 * _OVERSAMPLING else 0
    for n, share in enumerate(heights):
        bar = n * pitch + gap, (1 - share) * height, (n + 1) * pitch - gap, height
        pen.rectangle(bar, theme.MUTED_ACCENT)
    thickness = round(2 * scale * _OVERSAMPLING)
    tops = np.maximum((1 - running) * height, thickness / 2)
    line = [((n + 0.5) * pitch, y) for n, y in enumerate(tops.tolist())]
    pen.line(line, theme.WARNING, thickness, "curve")
    return Spectrum(powers, heights, running, np.asarray(image.reduce(_OVERSAMPLING)))
