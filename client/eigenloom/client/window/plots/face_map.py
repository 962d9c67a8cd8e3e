"""The map: every face as a dot on the plane of two sliders."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pygame

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.pen import disc
from eigenloom.client.window.plots.ground import blank, ticks
from eigenloom.client.window.state.sliders import SPAN_SD, Slider, Span

Value = float | str | None
Column = Sequence[Value]  # a value for each face

NEAR = 8  # how close the mouse must come to a dot

_MARGIN = 0.06  # of the faces' range, left clear at each end
_RAMP_ENTRIES = 5
_RAMP_STEPS = 64  # each shade needs a dot of its own drawn


class LegendRow(NamedTuple):
    """A line of the legend."""

    text: str
    colour: theme.Colour
    faces: int | None = None


@dataclass(frozen=True, eq=False)
class FaceMap:
    sliders: tuple[Slider, Slider]  # across, and up
    spans: tuple[Span, Span]  # in SD
    points: Floats  # (faces, 2): pixels from the top left
    column: Column
    legend: list[LegendRow]
    surface: pygame.Surface

    def point(self, weights: Floats) -> tuple[int, int]:
        """Return where (rank,) weights lie, or the nearest point on the edge."""
        x, y = (
            min(max(span.share(slider.in_sd(slider.value(weights))), 0), 1)
            for slider, span in zip(self.sliders, self.spans, strict=True)
        )
        return round(x * self.surface.get_width()), round((1 - y) * self.surface.get_height())

    def values(self, point: tuple[int, int]) -> list[float]:
        """Return what the two sliders read at a point."""
        shares = point[0] / self.surface.get_width(), 1 - point[1] / self.surface.get_height()
        parts = zip(self.sliders, self.spans, shares, strict=True)
        return [slider.from_sd(span.value(share)) for slider, span, share in parts]

    def face_near(self, point: tuple[int, int], reach: int) -> int | None:
        """Return the number of the nearest face, if one is within `reach`."""
        distances = np.hypot(*(self.points - point).T)
        nearest = int(distances.argmin())
        return nearest + 1 if distances[nearest] <= reach else None


def colourings(model: Model) -> dict[str, Column]:
    """Return all that the map can be coloured by. The first is the default."""
    columns: dict[str, Column] = dict(model.labels)
    columns.setdefault("learned or novel", ["learned" if on else "novel" for on in model.learned])
    if model.persons and len(set(model.persons)) < len(model.faces):
        columns.setdefault("person", model.persons)
    return columns


def draw_map(
    across: Slider, up: Slider, places: Floats, column: Column, size: tuple[int, int], scale: float
) -> FaceMap:
    """Draw faces at (faces, 2) `places`, in SD."""
    spans = _span(places[:, 0]), _span(places[:, 1])
    lows, highs = np.transpose([(span.low, span.high) for span in spans])
    shares = (places - lows) / (highs - lows)
    points = np.column_stack([shares[:, 0], 1 - shares[:, 1]]) * size
    surface = blank(size)
    for sd in ticks(spans[0]):
        x = round(spans[0].share(sd) * size[0])
        surface.fill(theme.PANEL if sd else theme.HOVER, (x, 0, 1, size[1]))
    for sd in ticks(spans[1]):
        y = round((1 - spans[1].share(sd)) * size[1])
        surface.fill(theme.PANEL if sd else theme.HOVER, (0, y, size[0], 1))

    counts = Counter(column)
    unknown = counts.pop(None, 0)
    numeric = any(isinstance(value, float) for value in counts)
    colours, legend = (_by_number if numeric else _by_category)(counts)
    if unknown:
        colours[None] = theme.TRACK
        legend.append(LegendRow("not known", theme.TRACK, unknown))
    crowding = min(max(np.log10(len(places) / 200) / 2, 0), 1)
    side, opacity = round((8 - 5 * crowding) * scale), round(235 - 70 * crowding)
    dots = {colour: disc(side, colour).copy() for colour in set(colours.values())}
    for dot in dots.values():
        dot.fill((255, 255, 255, opacity), special_flags=pygame.BLEND_RGBA_MULT)
    # In a fixed order, the last category would bury the others.
    order = np.random.default_rng(0).permutation(len(places))
    corners = zip(*np.rint(points[order] - side / 2).astype(int).T.tolist(), strict=True)
    dot_of = {value: dots[colour] for value, colour in colours.items()}
    shuffled = [dot_of[column[n]] for n in order.tolist()]
    surface.blits(list(zip(shuffled, corners, strict=True)), False)
    return FaceMap((across, up), spans, points, column, legend, surface)


def _span(places: Floats) -> Span:
    low, high = float(places.min()), float(places.max())
    margin = (high - low) * _MARGIN
    return Span(-SPAN_SD, SPAN_SD).holding(low - margin).holding(high + margin)


def _by_category(counts: Counter[Value]) -> tuple[dict[Value, theme.Colour], list[LegendRow]]:
    """The commonest categories get a colour each, and the rest share a grey."""
    ranked = [name for name, _ in counts.most_common()]
    named = dict(zip(ranked, theme.CATEGORIES, strict=False))
    legend = [LegendRow(str(name), colour, counts[name]) for name, colour in named.items()]
    if rest := ranked[len(named) :]:
        text = str(rest[0]) if len(rest) == 1 else f"{len(rest):,} others"
        legend.append(LegendRow(text, theme.FAINT, sum(counts[name] for name in rest)))
    return named | dict.fromkeys(rest, theme.FAINT), legend


def _by_number(counts: Counter[Value]) -> tuple[dict[Value, theme.Colour], list[LegendRow]]:
    values = np.array(list(counts), float)
    low, high = values.min(), values.max()

    def ramp(numbers: Floats) -> list[theme.Colour]:
        steps = np.rint(np.interp(numbers, (low, high), (0, _RAMP_STEPS)))
        stops = np.linspace(0, _RAMP_STEPS, len(theme.RAMP))
        channels = [np.interp(steps, stops, channel) for channel in np.transpose(theme.RAMP)]
        return list(zip(*np.rint(channels).astype(int).tolist(), strict=True))

    shown = np.unique(np.linspace(low, high, _RAMP_ENTRIES))[::-1]
    legend = [
        LegendRow(f"{n:.4g}".replace("-", "−"), colour)
        for n, colour in zip(shown, ramp(shown), strict=True)
    ]
    return dict(zip(counts, ramp(values), strict=True)), legend
