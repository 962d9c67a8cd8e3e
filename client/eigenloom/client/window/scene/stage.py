"""The canvases, with their captions."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import DOTS, Layout
from eigenloom.client.window.scene.controls import check_box
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Picture, Plate, Text, Widget


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, interaction = controller.state, controller.interaction
    yield Plate(layout.bands["stage"], theme.STAGE)
    for n, boxes in zip(state.visible, layout.canvases, strict=True):
        control, checked = Control("canvas", n), n in state.desk.checked
        if checked or interaction.hover == control:
            ring = theme.ACCENT if n == state.desk.active else theme.MUTED_ACCENT
            frame = boxes.picture.inset(-layout.px(4), -layout.px(4))
            yield Plate(frame, ring if checked else theme.DISABLED, 4, hollow=True)
            yield Plate(frame.inset(layout.px(2), layout.px(2)), theme.PANEL, 2, hollow=True)
        else:
            # A face's background can be the very grey of the stage.
            yield Plate(boxes.picture.inset(-1, -1), theme.PANEL, hollow=True)
        if state.mode is Mode.MONOCHROME:
            yield from _pan_bars(controller, layout, boxes.picture)
        yield canvas_picture(controller, layout, n)
        title, note = state.desk.faces[n].caption_with_edits(state.model)
        yield check_box(interaction, boxes.check, Control("check", n), str(n + 1), checked)
        yield Text(boxes.title, title, theme.TEXT, theme.STRONG, keep_end=True, control=control)
        yield Text(boxes.note, note, theme.QUIET, theme.SMALL, keep_end=True, control=control)


def canvas_picture(controller: Controller, layout: Layout, n: int) -> Picture:
    """What a visible canvas shows now. If it is moving, this is what blends it."""
    state, image = controller.state, controller.canvases[n].canvas.image
    box = layout.canvases[state.visible.index(n)].picture
    return Picture(box, image, state.mode, state.pan, control=Control("canvas", n))


def _pan_bars(controller: Controller, layout: Layout, picture: Box) -> Iterator[Widget]:
    """Bars that say which part of a monochrome picture is in view."""
    (height, width), (x, y), px = controller.state.model.shape[:2], controller.state.pan, layout.px
    wide, tall = picture.width**2 // (width * DOTS), picture.height**2 // (height * DOTS)
    if wide < picture.width:
        left = picture.x + round(x * (picture.width - wide))
        yield Plate(Box(left, picture.y - px(9), wide, px(3)), theme.QUIET, 2)
    if tall < picture.height:
        top = picture.y + round(y * (picture.height - tall))
        yield Plate(Box(picture.right + px(6), top, px(3), tall), theme.QUIET, 2)
