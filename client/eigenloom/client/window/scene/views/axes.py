"""A slider for each label's axis, between pictures of its two ends, above its score."""

from collections.abc import Iterator

from eigenloom.client import Axis
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout, SliderBoxes
from eigenloom.client.window.scene.controls import remark, segments, slider_widgets
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.sliders import SPAN_SD
from eigenloom.client.window.widgets import Picture, Plate, Text, Widget

_NO_AXES = (
    "This model has no labels that make an axis",
    "Train it with --labels FILE: a table with a row for each face, and a column such as age.",
)


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, px = controller.state, layout.px
    labels = controller.enquiries.axis_labels()
    if not (isinstance(labels, list) and labels):
        words = _NO_AXES if labels == [] else (str(labels or "Asking for the labels…"), "")
        yield Plate(layout.body, theme.COLUMN, 5)
        yield from remark(layout, layout.body, *words)
        return
    line, grid = layout.body.cut_top(px(26), px(6))
    if len(state.parts) > 1:
        line, choice = line.cut_right(px(200), px(8))
        line, name = line.cut_right(px(60))
        names = [part.name.capitalize() or "Both" for part in state.parts]
        yield Text(name, "Acts on", theme.QUIET, align="right")
        yield from segments(
            controller.interaction, layout, choice, "part", names, state.choices.part
        )
    text = (
        f"The pictures are the average face at ±{SPAN_SD:g} SD of the label. "
        "Scores are for unseen persons. Axes are correlated, so moving one shifts the others."
    )
    yield Text(line.inset(px(6), 0), text, theme.FAINT)
    down, across = 1 if len(labels) <= 2 else 2, 2 if len(labels) <= 4 else 3
    if len(labels) == 1:
        grid, across = grid.centred(grid.width * 2 // 3, grid.height), 1
    cards = [card for row in grid.rows(down, px(6)) for card in row.columns(across, px(6))]
    for n, card in zip(state.page_axes, cards, strict=False):
        yield Plate(card, theme.COLUMN, 5)
        inside = card.inset(px(6), px(5))
        if isinstance(axis := controller.enquiries.axis(n), Axis):
            yield from _axis(controller, layout, inside, n, axis)
        else:
            yield from remark(layout, inside, labels[n], str(axis or "Finding the axis…"))


def _axis(controller: Controller, layout: Layout, box: Box, n: int, axis: Axis) -> Iterator[Widget]:
    state, px = controller.state, layout.px
    index = state.model.rank + n
    width = min(box.fitted(state.model.shape).width, box.width // 6)
    left, box = box.cut_left(width, px(10))
    box, right = box.cut_right(width, px(10))
    frames = [end.fitted(state.model.shape) for end in (left, right)]
    line = state.axis_slider(n, state.choices.part)
    ends = controller.enquiries.lines.get([(line, -SPAN_SD), (line, SPAN_SD)], frames[0].height)
    yield from map(Picture, frames, ends)

    head, body, poles, score = box.centred(box.width, min(box.height, px(96))).rows(4)
    name, value = head.cut_right(px(76))
    if others := list(controller.enquiries.left_out(n)):
        name, note = name.cut_right(min(px(150), name.width * 3 // 5), px(4))
        text = f"{others[0] if len(others) == 1 else f'{len(others):,} others'} left out"
        control = Control("left out", n)
        yield Text(note, text, theme.FAINT, theme.SMALL, "right", keep_end=True, control=control)
    yield Text(name, axis.name, theme.TEXT if axis.above_chance else theme.QUIET, theme.STRONG)
    yield from slider_widgets(
        controller, state.face, index, SliderBoxes(body, body.inset(px(6), 0), value)
    )
    low, high = poles.columns(2, px(8))
    # The card's heading has the name, which the poles of a number repeat.
    ends_named = [pole.removesuffix(f" {axis.name}") for pole in (axis.low, axis.high)]
    yield Text(low, f"← {ends_named[0]}", theme.QUIET, theme.SMALL)
    yield Text(high, f"{ends_named[1]} →", theme.QUIET, theme.SMALL, "right", keep_end=True)
    found = f"{axis.measure} {axis.score:.2f}"
    if axis.above_chance:
        shuffled = round(axis.baseline, 2) + 0.0  # never −0.00
        text = f"{found.capitalize()} · shuffled {shuffled:.2f} · p = {axis.p_value:.2g}"
        yield Text(score, text.replace("-", "−"), theme.FAINT, theme.SMALL, dot=theme.GOOD)
    else:
        text = f"At chance · {found} · p = {axis.p_value:.2g}"
        yield Text(score, text.replace("-", "−"), theme.WARNING, theme.SMALL, dot=theme.WARNING)
