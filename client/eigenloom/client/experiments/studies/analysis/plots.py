"""Plain plots, drawn with Pillow, since the thin client has no matplotlib."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from eigenloom.client.experiments.sheets import INK, font

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7")  # Okabe and Ito's, for any colour vision

Scale: TypeAlias = tuple[str, tuple[float, float]]
"""A plot's label for x or y, and the span."""

_GRID = "#e6e6e6"
_PLOT, _FRAME = (620, 440), (72, 56, 594, 376)
_FINE = 2  # Pillow draws no smooth lines, so plots are drawn large and reduced


def side_by_side(left: Image.Image, right: Image.Image) -> Image.Image:
    return Image.fromarray(np.hstack([np.asarray(left), np.asarray(right)]))


class Plot:
    def __init__(self, heading: str, x: Scale, y: Scale) -> None:
        self._scales = x, y
        self._image = _paper(x, y).copy()
        self._pen = ImageDraw.Draw(self._image)
        left, top, right, _ = (edge * _FINE for edge in _FRAME)
        _write(self._pen, (left, top / 2), heading, 16 * _FINE, right - left, "lm")

    def line(self, x: ArrayLike, y: ArrayLike, colour: str, width: float = 1.5) -> None:
        if len(points := _points(x, y, *self._scales)) > 1:
            self._pen.line(points, colour, round(width * _FINE), "curve")

    def dots(self, x: ArrayLike, y: ArrayLike, colour: str, radii: Iterable[float]) -> None:
        for (across, down), radius in zip(_points(x, y, *self._scales), radii, strict=True):
            reach = min(radius, 12) * _FINE
            box = across - reach, down - reach, across + reach, down + reach
            self._pen.ellipse(box, colour, "white", _FINE)

    def image(self) -> Image.Image:
        return self._image.reduce(_FINE)


@lru_cache(maxsize=2)  # every run of a study is drawn on the same axes
def _paper(x: Scale, y: Scale) -> Image.Image:
    """Return the labels, the grid and the ticks."""
    paper = Image.new("RGB", (_PLOT[0] * _FINE, _PLOT[1] * _FINE), "white")
    pen, small = ImageDraw.Draw(paper), 13 * _FINE
    left, top, right, bottom = (edge * _FINE for edge in _FRAME)
    _write(pen, ((left + right) / 2, bottom + 44 * _FINE), x[0], small, right - left)
    label = Image.new("RGB", (bottom - top, 2 * small), "white")
    _write(ImageDraw.Draw(label), (label.width / 2, small), y[0], small, label.width)
    paper.paste(label.rotate(90, expand=True), (6 * _FINE, top))
    for tick in _ticks(*x[1]):
        pen.line(ends := _points([tick, tick], y[1], x, y), _GRID, _FINE)
        _write(pen, (ends[0][0], bottom + 18 * _FINE), f"{tick:g}", small)
    for tick in _ticks(*y[1]):
        pen.line(ends := _points(x[1], [tick, tick], x, y), _GRID, _FINE)
        _write(pen, (left - 10 * _FINE, ends[0][1]), f"{tick:g}", small, anchor="rm")
    return paper


def _points(x: ArrayLike, y: ArrayLike, *scales: Scale) -> list[tuple[float, float]]:
    left, top, right, bottom = _FRAME
    spans = np.array([span for _, span in scales], float)
    shares = (np.array([x, y], float).T - spans[:, 0]) / np.ptp(spans, axis=1)
    points = _FINE * (shares * (right - left, top - bottom) + (left, bottom))
    return [(across, down) for across, down in points.tolist()]


def _ticks(low: float, high: float) -> list[float]:
    least = (high - low) / 6.5
    step = next(s for n in (1, 2, 5, 10) if (s := n * 10 ** math.floor(math.log10(least))) >= least)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [round(count * step, 9) for count in counts]


def _write(
    pen: ImageDraw.ImageDraw,
    place: tuple[float, float],
    text: str,
    size: int,
    room: float = math.inf,
    anchor: str = "mm",
) -> None:
    """Write one line, smaller if it would not fit: names may differ only at their ends."""
    text = " ".join(text.split())
    while size > 6 and font(size).getlength(text) > room:
        size -= 1
    pen.text(place, text, INK, font(size), anchor)
