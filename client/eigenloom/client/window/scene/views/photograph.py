"""A photograph beside its reconstruction, its recall from a damaged key, and its nearest faces."""

from collections.abc import Iterator

from eigenloom.arrays import Pixels
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.remote.photographs import NEAREST
from eigenloom.client.window.scene.controls import button, check_box, field, remark, ring, segments
from eigenloom.client.window.state.choices import HIDDEN, NOISE
from eigenloom.client.window.state.examinations import Examination, Recollection
from eigenloom.client.window.state.interaction import Control
from eigenloom.client.window.widgets import Paragraph, Picture, Plate, Text, Widget

_Exhibit = tuple[
    Pixels | None, str, str, Control | None
]  # a picture, its title and note, and its control


def widgets(controller: Controller, layout: Layout) -> Iterator[Widget]:
    state, px = controller.state, layout.px
    row, body = layout.body.cut_top(px(26), px(6))
    file, row = row.cut_left(px(300), px(6))
    take, row = row.cut_left(px(110))
    yield field(controller, file, "file", "type a path, or drop a file")
    yield button(
        controller.interaction, take, Control("examine"), f"Use canvas {state.desk.active + 1}"
    )
    if not (photograph := state.choices.photograph):
        yield Plate(body, theme.COLUMN, 5)
        text = "See it beside its reconstruction, with the faces that it is nearest to."
        yield from remark(layout, body, "Drop a photograph on the window", text)
        return

    distance = f"{photograph.recognition.distance:.1f} from face space"
    exhibits: list[_Exhibit] = [
        (photograph.image, photograph.kind, photograph.face.title, None),
        (photograph.reconstruction, "Reconstruction", distance, Control("reconstruction")),
    ]
    # Only where every weight is of pixels is the model a memory of them.
    if len(state.groups) == 1:
        yield from _damage(controller, layout, row)
        exhibits += _recall(controller)
    pictures, verdict = body.cut_left(body.width * len(exhibits) * 3 // 20, px(6))
    yield Plate(pictures, theme.COLUMN, 5)
    yield Plate(verdict, theme.COLUMN, 5)
    yield from _row(controller, layout, pictures.inset(px(10), px(8)), exhibits)
    yield from _verdict(controller, layout, verdict.inset(px(12), px(8)), photograph)


def _damage(controller: Controller, layout: Layout, row: Box) -> Iterator[Widget]:
    interaction, choices, px = controller.interaction, controller.state.choices, layout.px
    row, rule = row.cut_right(px(104), px(16))
    row, noise = row.cut_right(px(150), px(8))
    row, noise_name = row.cut_right(px(70))
    row, hidden = row.cut_right(px(280), px(8))
    parts = [part.capitalize() for part in HIDDEN]
    yield Text(row, "Hide", theme.QUIET, align="right")
    yield from segments(interaction, layout, hidden, "hidden", parts, choices.hidden)
    yield Text(noise_name, "Noise SD", theme.QUIET, align="right")
    yield from segments(interaction, layout, noise, "noise", [*map(str, NOISE)], choices.noise)
    yield check_box(interaction, rule, Control("hebbian"), "Hebbian rule", choices.hebbian)


def _recall(controller: Controller) -> list[_Exhibit]:
    found, damage = controller.enquiries.recalled(), str(controller.enquiries.damage)
    if not isinstance(found, Recollection):
        return [(None, "Key", damage, None), (None, "Recall", str(found or ""), None)]
    score = f"RMSE {found.recall.rmse:.1f} · cosine {found.recall.cosine:.3f}"
    return [
        (found.key, "Key", damage, None),
        (found.recall.image, "Recall", score, Control("recall")),
    ]


def _verdict(
    controller: Controller, layout: Layout, box: Box, photograph: Examination
) -> Iterator[Widget]:
    found, px = photograph.recognition, layout.px
    head, box = box.cut_top(px(22))
    words, box = box.cut_top(px(51), px(4))
    if found.identity:
        heading, dot = f"Recognised as {found.identity}", theme.GOOD
    elif found.is_face:
        heading, dot = f"Nearest to {(found.persons or found.faces)[0].name}", theme.ACCENT
    else:
        heading, dot = "Not taken for a face", theme.WARNING
    yield Text(head, heading, theme.TEXT, theme.STRONG, dot=dot)
    yield Paragraph(words, found.verdict)
    height = _frame(controller, layout, box.columns(NEAREST, px(8))[0]).height
    pictures = controller.enquiries.faces.get(photograph.nearest, height)
    exhibits: list[_Exhibit] = [
        (pixels, near.name, f"distance {near.distance:.1f}", Control("thumbnail", number))
        for pixels, near, number in zip(pictures, found.faces, photograph.nearest, strict=True)
    ]
    yield from _row(controller, layout, box, exhibits, NEAREST)


def _frame(controller: Controller, layout: Layout, cell: Box) -> Box:
    return cell._replace(height=cell.height - layout.px(36)).fitted(controller.state.model.shape)


def _row(
    controller: Controller, layout: Layout, box: Box, exhibits: list[_Exhibit], room: int = 0
) -> Iterator[Widget]:
    cells = box.columns(room or len(exhibits), layout.px(8))
    for cell, (pixels, title, note, control) in zip(cells, exhibits, strict=False):
        picture = _frame(controller, layout, cell)
        upper, lower = cell._replace(y=picture.bottom + layout.px(4), height=layout.px(32)).rows(2)
        if control:
            yield from ring(controller.interaction, layout, picture, control)
        yield Picture(picture, pixels, control=control)
        yield Text(
            upper, title, theme.TEXT, theme.SMALL if room else theme.STRONG, "centre", keep_end=True
        )
        yield Text(lower, note, theme.FAINT, theme.SMALL, "centre", keep_end=True)
