"""The map of the faces, with a numbered mark for each canvas."""

from collections.abc import Iterator

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.plots.face_map import NEAR, FaceMap
from eigenloom.client.window.plots.ground import ticks
from eigenloom.client.window.scene.controls import field, remark
from eigenloom.client.window.state.faces import describe_face
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.state.sliders import LineSlider
from eigenloom.client.window.widgets import Paragraph, Picture, Plate, Plot, Text, Widget

_ADVICE = (
    "Click or drag to move the checked faces. "
    "Point at a dot to see whose it is, and right-click to choose that face."
)


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    px = layout.px
    left, rest = layout.body.cut_left(px(250), px(6))
    rest, right = rest.cut_right(px(220), px(12))
    plot = Box(rest.x + px(34), rest.y, rest.width - px(34), rest.height - px(18))
    found = controller.enquiries.face_map((plot.width, plot.height), layout.scale)
    yield Plate(left, theme.COLUMN, 5)
    yield Plate(right, theme.COLUMN, 5)
    left, right = left.inset(px(10), px(10)), right.inset(px(10), px(10))
    for name in ("across", "up"):
        row, left = left.cut_top(px(28), px(6))
        yield field(controller, row, name)
    left = left.inset(0, px(4))
    row, right = right.cut_top(px(28), px(8))
    yield field(controller, row, "colour")
    if not isinstance(found, FaceMap):
        yield Plate(plot, theme.WELL)
        yield from remark(layout, plot, str(found or "Placing the faces…"))
        if found is None:
            yield Paragraph(left, _ADVICE)
        return
    yield Plot(plot, found.surface, control=Control("map"))
    yield from _scales(layout, plot, found)
    yield from _poles(layout, plot, found)
    for entry in found.legend:
        row, right = right.cut_top(px(20))
        swatch, row = row.cut_left(px(18))
        words, count = row.cut_right(px(46))
        yield Plate(swatch.centred(px(10), px(10)), entry.colour, 5)
        yield Text(words.inset(px(3), 0), entry.text, theme.QUIET)
        if entry.faces:
            yield Text(count, f"{entry.faces:,}", theme.FAINT, theme.SMALL, "right")
    yield from _pointed_at(controller, layout, plot, found, left)
    yield from _marks(controller, layout, plot, found)


def _scales(layout: Layout, plot: Box, found: FaceMap) -> Iterator[Widget]:
    px, (across, up) = layout.px, found.spans

    def text(sd: int) -> str:
        return f"{sd:+}".replace("-", "−") if sd else "0 SD"

    for sd in ticks(across):
        x = plot.x + round(across.share(sd) * plot.width)
        box = Box(x - px(12), plot.bottom + px(3), px(24), px(14)).inset(0 if sd else -px(4), 0)
        yield Text(box, text(sd), theme.FAINT, theme.TINY, "centre")
    for sd in ticks(up):
        y = plot.bottom - round(up.share(sd) * plot.height)
        y = min(max(y - px(7), plot.y), plot.bottom - px(14))
        box = Box(plot.x - px(34), y, px(29), px(14))
        yield Text(box, text(sd), theme.FAINT, theme.TINY, "right")


def _poles(layout: Layout, plot: Box, found: FaceMap) -> Iterator[Widget]:
    """Which end of an axis is which."""
    inside, (across, up) = plot.inset(layout.px(8), layout.px(4)), found.sliders
    top = inside._replace(height=layout.px(16))
    if isinstance(across, LineSlider):
        low, _, high = inside.centred(top.width, top.height).columns(3)
        yield Text(low, f"← {across.low}", theme.TEXT, theme.SMALL)
        yield Text(high, f"{across.high} →", theme.TEXT, theme.SMALL, "right", keep_end=True)
    if isinstance(up, LineSlider):
        yield Text(top, f"↑ {up.high}", theme.TEXT, theme.SMALL, "centre")
        foot = top._replace(y=inside.bottom - top.height)
        yield Text(foot, f"↓ {up.low}", theme.TEXT, theme.SMALL, "centre")


def _marks(controller: Controller, layout: Layout, plot: Box, found: FaceMap) -> Iterator[Widget]:
    state, side = controller.state, 2 * layout.px(9)
    for n in sorted(state.visible, key=lambda n: n == state.desk.active):
        active = n == state.desk.active
        x, y = found.point((state.face if active else state.desk.faces[n]).weights)
        x, y = (
            min(max(x - side // 2, 0), plot.width - side),
            min(max(y - side // 2, 0), plot.height - side),
        )
        box = Box(plot.x + x, plot.y + y, side, side)
        fill, ink = (theme.TEXT, theme.WELL) if active else (theme.CONTROL, theme.TEXT)
        yield Plate(box, fill, 9, theme.WELL if active else theme.QUIET)
        yield Text(box, str(n + 1), ink, theme.STRONG if active else theme.SMALL, "centre")


def _pointed_at(
    controller: Controller, layout: Layout, plot: Box, found: FaceMap, box: Box
) -> Iterator[Widget]:
    """The face under the mouse, shown at the side so that it hides no dots."""
    interaction, model, px = controller.interaction, controller.state.model, layout.px
    over = interaction.hover == Control("map") and not interaction.pressed
    number = found.face_near(plot.within(interaction.point), px(NEAR)) if over else None
    if number is None:
        yield Paragraph(box, _ADVICE)
        return
    x, y = found.points[number - 1].round().astype(int).tolist()
    yield Plate(Box(plot.x + x, plot.y + y, 0, 0).inset(-px(6), -px(6)), theme.TEXT, 6, theme.WELL)
    frame, words = box.cut_top(box.height - px(54), px(4))
    picture = frame.fitted(model.shape)
    yield Picture(picture, controller.enquiries.faces.get([number], picture.height)[0])
    title, note, label = words.rows(3)
    value = found.column[number - 1]
    shown = f"{value:.4g}" if isinstance(value, float) else value or "not known"
    yield Text(title, f"Face {number}", theme.TEXT, theme.STRONG, "centre")
    yield Text(
        note, describe_face(model, number), theme.QUIET, theme.SMALL, "centre", keep_end=True
    )
    yield Text(
        label,
        f"{controller.state.choices.colour}: {shown}",
        theme.QUIET,
        theme.SMALL,
        "centre",
        keep_end=True,
    )
