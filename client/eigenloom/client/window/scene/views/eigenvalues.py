"""The eigenvalues of each group, and the eigenvector whose bar is under the mouse."""

from collections.abc import Iterator

import numpy as np

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.plots.ground import ticks
from eigenloom.client.window.plots.spectrum import Spectrum, bar, draw_spectrum, eigenvector_at
from eigenloom.client.window.state.groups import Group
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.sliders import Span
from eigenloom.client.window.widgets import Picture, Plate, Plot, Text, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, interaction, px = controller.state, controller.interaction, layout.px
    side, main = layout.body.cut_left(px(250), px(6))
    yield Plate(side, theme.COLUMN, 5)
    index = (state.face.eigenvector or 1) - 1
    for n, box in enumerate(main.columns(len(state.groups), px(12))):
        group, control = state.groups[n], Control("spectrum", n)
        plot = Box(box.x + px(46), box.y + px(26), box.width - px(84), box.height - px(44))
        if interaction.hover == control:
            index = eigenvector_at(group, plot.within(interaction.point)[0] / plot.width)
        spectrum = draw_spectrum(state.model, group, (plot.width, plot.height), layout.scale)
        yield Plot(plot, spectrum.surface, control=control)
        yield from _scales(layout, plot, group, spectrum)
        if index in group.indices:
            shown = plot, group, spectrum
    plot, group, spectrum = shown
    place, count = index - group.indices.start, len(group.indices)
    lit = bar(place, count, spectrum.heights[place], (plot.width, plot.height))
    yield Plate(lit._replace(x=plot.x + lit.x, y=plot.y + lit.y), theme.ACCENT)

    inside = side.inset(px(10), px(10))
    frame, words = inside.cut_top(inside.height - px(76), px(6))
    picture, slider = frame.fitted(state.model.shape), state.slider(index)
    yield Picture(picture, controller.enquiries.eigenvectors.get([index + 1], picture.height)[0])
    share = spectrum.running[place] - (spectrum.running[place - 1] if place else 0)
    lines = (
        (slider.title, theme.TEXT, theme.STRONG),
        (slider.note, theme.QUIET, theme.SMALL),
        (
            f"{share:.2%} of the sum · {spectrum.running[place]:.1%} so far",
            theme.QUIET,
            theme.SMALL,
        ),
        ("Right-click to keep only those so far", theme.FAINT, theme.SMALL),
    )
    for row, line in zip(words.rows(len(lines)), lines, strict=True):
        yield Text(row, *line, "centre")


def _scales(layout: Layout, plot: Box, group: Group, spectrum: Spectrum) -> Iterator[Widget]:
    px, indices = layout.px, group.indices
    bars, line = Box(plot.x, plot.y - px(26), plot.width, px(18)).cut_left(px(130))
    yield Text(bars, f"{group.name} eigenvalues".strip().capitalize(), type=theme.STRONG)
    most = int(np.searchsorted(spectrum.running, 0.95)) + 1
    text = f"Running sum: 95% in {most:,} of {len(indices):,}"
    yield Text(line, text, theme.WARNING, theme.SMALL, "right")

    def beside(x: int, width: int, share: float) -> Box:
        return Box(x, plot.bottom - round(share * plot.height) - px(6), width, px(12))

    plain = spectrum.powers.low >= -3 and spectrum.powers.high < 5
    for power in ticks(spectrum.powers):
        box = beside(plot.x - px(46), px(41), spectrum.powers.share(power))
        text = f"{10.0**power:,g}" if plain else f"1e{power}".replace("-", "−")
        yield Text(box, text, theme.FAINT, theme.TINY, "right")
    for share in (0, 0.25, 0.5, 0.75, 1):
        box = beside(plot.right + px(5), px(33), share)
        yield Text(box, f"{share:.0%}", theme.WARNING, theme.TINY)
    numbers = Span(indices.start + 0.5, indices.stop + 0.5)
    for number in ticks(numbers, 12):
        x = plot.x + round(numbers.share(number) * plot.width)
        box = Box(x - px(16), plot.bottom + px(6), px(32), px(12))
        yield Text(box, str(number), theme.FAINT, theme.TINY, "centre")
