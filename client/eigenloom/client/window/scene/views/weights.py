"""The paper's panel: 80 sliders, one for each weight, with each group under its own heading."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene.controls import slider_widgets
from eigenloom.client.window.widgets import Plate, Text, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, rows, px = controller.state, layout.slider_rows, layout.px
    for n, (group, indices) in enumerate(zip(state.groups, state.page_weights, strict=True)):
        room = layout.sliders[n * state.page_size : (n + 1) * state.page_size]
        shown = room[: len(indices)]
        if group.name:
            left, right = room[0].body.x + px(6), room[-1].value.right - px(3)
            line = Box(left, layout.body.y - px(2), right - left, px(18))
            name, rest = line.cut_left(px(120))
            numbers = f"Eigenvectors {group.indices.start + 1}–{group.indices.stop}"
            yield Text(name, group.name.capitalize(), theme.TEXT, theme.STRONG)
            yield Text(rest, numbers, theme.FAINT, theme.SMALL, "right")
        # Each column has a plate, or a value would seem to belong to the number on its right.
        for first in range(0, len(shown), rows):
            top, end = shown[first].body, shown[first : first + rows][-1].value
            column = Box(top.x, top.y, end.right - top.x, end.bottom - top.y)
            yield Plate(column.inset(-px(2), -px(2)), theme.COLUMN, 5)
        for index, boxes in zip(indices, shown, strict=True):
            yield from slider_widgets(controller, state.face, index, boxes)
