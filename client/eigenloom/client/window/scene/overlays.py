"""The widgets that float above the rest: cards on hover, lists, messages and help."""

from collections.abc import Iterator, Sequence

from eigenloom.client import ModelMismatchError
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.window.controller import Controller
from eigenloom.client.window.layout import Layout
from eigenloom.client.window.scene import help_card, readings
from eigenloom.client.window.scene.controls import button
from eigenloom.client.window.state.choices import View
from eigenloom.client.window.state.faces import describe_face
from eigenloom.client.window.state.groups import place_in_group
from eigenloom.client.window.state.interaction import Control, Message
from eigenloom.client.window.widgets import Notice, Picture, Plate, Text, Widget, box_of

_MENU_ROWS = 12


def overlays(controller: Controller, layout: Layout, under: Sequence[Widget]) -> Iterator[Widget]:
    interaction = controller.interaction
    hover, message = interaction.hover, interaction.message
    yield from _trouble(controller, layout)
    if interaction.help:
        yield from help_card.widgets(controller, layout)
    elif hover and hover.name == "slider" and not interaction.editor:
        yield from _slider_card(controller, layout, hover.item)
    elif hover and hover.name == "thumbnail" and not interaction.editor:
        yield from _face_card(controller, layout, hover.item)
    field = box_of(under, interaction.editor.control) if interaction.editor else None
    if field:
        yield from _menu(controller, layout, field)
    if message and message.text != str(controller.refusal):
        yield _message(message, layout, field)


def _message(message: Message, layout: Layout, field: Box | None) -> Widget:
    """A mistake in a field of the toolbar is told under it, and all else at the foot."""
    px, colour = layout.px, theme.ERROR if message.error else theme.GOOD
    if message.error and field and layout.bands["toolbar"].holds(field.centre):
        below = Box(field.x, field.bottom + px(4), px(480), px(90))
        return Notice(below, message.text, colour, hangs=True)
    box = layout.window.centred(px(760), px(90))
    return Notice(
        box._replace(y=layout.bands["status"].y - px(22) - box.height), message.text, colour
    )


def _trouble(controller: Controller, layout: Layout) -> Iterator[Widget]:
    """Say why the canvases are not up to date, over them, for as long as it lasts."""
    refusal, px = controller.refusal, layout.px
    box = layout.bands["stage"].centred(px(760), px(90))
    box = box._replace(y=layout.bands["stage"].bottom - px(96) - box.height)
    if refusal:
        yield Notice(box, str(refusal), theme.ERROR)
    elif not controller.server.status.connected:
        text = f"Reconnecting to {controller.server.address}. Your work is kept."
        yield Notice(box, text, theme.WARNING)
    if isinstance(refusal, ModelMismatchError):
        below = box.centred(px(160), px(28))._replace(y=box.bottom + px(6))
        yield button(
            controller.interaction, below, Control("reopen"), "Open the new model", "primary"
        )


def _card(box: Box, control: Control | None = None) -> Plate:
    return Plate(box, theme.WELL, 8, theme.TRACK, control=control)


def _slider_card(controller: Controller, layout: Layout, index: int) -> Iterator[Widget]:
    """The eigenvector's picture, beside its slider and clear of the canvases."""
    state, px = controller.state, layout.px
    places = [
        n * state.page_size + indices.index(index)
        for n, indices in enumerate(state.page_weights)
        if index in indices
    ]
    if state.view is not View.WEIGHTS or not places:
        return
    slider, boxes = state.slider(index), layout.sliders[places[0]]
    value = slider.value(state.face.weights)
    # It covers whole sliders, so that no half of a number shows around it.
    row, column = boxes.body.height, boxes.value.right - boxes.body.x + px(10)
    rows, width = -(-px(150) // row), -(-px(300) // column) * column - px(6)
    x = boxes.value.right + px(8)
    if x + width > layout.window.right:
        x = boxes.body.x - px(8) - width
    y = max(boxes.body.y - rows // 2 * row, layout.sliders[0].body.y)
    y = min(y, layout.sliders[layout.slider_rows - 1].body.bottom - rows * row)
    card = Box(x, y, width, rows * row).inset(0, -px(2))
    inside = card.centred(width - 2 * px(12), px(134))
    picture = inside._replace(width=px(112)).fitted(state.model.shape)
    yield _card(card)
    yield Picture(picture, controller.enquiries.eigenvectors.get([index + 1], picture.height)[0])
    left = inside.x + px(128)
    lines = (
        (f"Eigenvector {slider.label}", theme.TEXT, theme.STRONG),
        (slider.note, theme.FAINT, theme.SMALL),
        (
            f"Average {readings.weight_text(slider.average * slider.scale)}",
            theme.FAINT,
            theme.SMALL,
        ),
        (f"SD {readings.weight_text(slider.deviation * slider.scale)}", theme.FAINT, theme.SMALL),
        (place_in_group(state.groups, index).capitalize(), theme.FAINT, theme.SMALL),
        (f"Weight {readings.weight_text(value * slider.scale)}", theme.TEXT, theme.BODY),
        (f"{readings.sd_text(slider.in_sd(value))} SD", theme.ACCENT, theme.STRONG),
    )
    for row, line in enumerate(lines):
        yield Text(Box(left, inside.y + px(2) + row * px(18), inside.right - left, px(18)), *line)


def _face_card(controller: Controller, layout: Layout, number: int) -> Iterator[Widget]:
    place = number - 1 - controller.state.first_thumbnail
    if "strip" not in layout.bands or not 0 <= place < len(layout.thumbnails):
        return
    text = f"Face {number} · {describe_face(controller.state.model, number)}"
    cell, px = layout.thumbnails[place], layout.px
    box = Box(0, layout.bands["strip"].y - px(36), px(520), px(36))
    yield Notice(box._replace(x=cell.centre[0] - box.width // 2), text, theme.TRACK)


def _menu(controller: Controller, layout: Layout, field: Box) -> Iterator[Widget]:
    interaction, offered, px = controller.interaction, controller.offered, layout.px
    if not (names := interaction.menu(offered)):
        return
    first = max(min(interaction.menu_row - _MENU_ROWS // 2, len(names) - _MENU_ROWS), 0)
    shown = names[first : first + _MENU_ROWS]
    # A character that takes more bytes tends to be wider.
    width = max(px(min(7 * max(len(name.encode()) for name in names) + 20, 420)), field.width)
    card = Box(field.x, field.bottom + px(4), width, len(shown) * px(26) + 2 * px(5))
    if card.bottom > layout.window.bottom:
        card = card._replace(y=field.y - px(4) - card.height)
    card = card._replace(x=min(card.x, layout.window.right - px(16) - width))
    yield _card(card)
    for n, name in enumerate(shown):
        row = Box(card.x + px(5), card.y + px(5) + n * px(26), width - 2 * px(5), px(26))
        control = Control("menu", offered.index(name))
        fill = theme.CONTROL if interaction.hover == control else theme.WELL
        yield Plate(
            row, theme.SELECTION if first + n == interaction.menu_row else fill, 4, control=control
        )
        yield Text(row.inset(px(8), 0), name, keep_end=True)
