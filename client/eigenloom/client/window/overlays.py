"""The widgets that float above the rest: cards on hover, lists, messages and help."""

from collections.abc import Iterator, Sequence

from eigenloom.client import ModelMismatchError
from eigenloom.client.window import entries, readings, theme
from eigenloom.client.window.choices import View
from eigenloom.client.window.controls import button
from eigenloom.client.window.faces import describe_face
from eigenloom.client.window.interaction import Key
from eigenloom.client.window.layout import Box, Layout
from eigenloom.client.window.session import Session
from eigenloom.client.window.sliders import place_in_group
from eigenloom.client.window.widgets import Label, Notice, Paragraph, Picture, Plate, Veil, Widget

_MENU_ROWS = 12

HINTS = {
    "model": "Another model on this server (M)",
    "face": "A face by number or name; the up and down keys step through them (F)",
    "eigenvector": "One eigenvector at 100 and the others at 0, in the stretch tone (E)",
    "subset": "Rebuild the face from these eigenvectors only; empty brings all back (S)",
    "average": "The average of all the faces' weights (A)",
    "random": "Weights drawn at random, spread as the faces' are (R)",
    "mode": "How pictures are put on the screen; saved files are always exact (V)",
    "save": "Save each checked canvas as an exact PNG that carries its weights (Ctrl+S)",
    "canvas": "Click to work on this canvas; Shift+click to add it to those checked",
    "check": "Faces go to every checked canvas, and a slider moves them all",
    "units": "Read and type weights as they are, or in SD from the average (U)",
    "tone": "Leave out the mean, and spread the rest from black to white (T)",
    "live": "When off, the canvases wait for Display (L)",
    "display": "Send the sliders' face to every checked canvas (D)",
    "reset": "Back to the chosen face's own weights (Ctrl+R)",
    "slider": "Drag, scroll or use the arrow keys; Shift for fine steps; right-click to put back",
    "value": "Click to type a weight, such as -12.5 or 2 sd",
    "view": "What the panel shows (F2 to F7, or N for the next)",
    "part": "An axis can change only the shape, or only the texture",
    "start": "The canvas at 0%; from the average, a morph makes caricatures and anti-faces",
    "end": "The canvas at 100%",
    "result": "The canvas that the morph replaces",
    "stop": "Click to put the morph here",
    "mix": "Take the shape from one end, and the texture from the other",
    "across": "An axis or an eigenvector; type to narrow the list",
    "up": "An axis or an eigenvector; type to narrow the list",
    "colour": "The label that colours the dots",
    "map": "Click or drag to move the checked faces; right-click a dot to choose its face",
    "spectrum": "Click to see an eigenvector; right-click to rebuild the face from those up to it",
    "examine": "Treat this canvas's picture as a photograph",
    "hidden": "The memory recalls the face from the other pixels alone",
    "noise": "Noise added to the key, in grey levels",
    "hebbian": "Weigh each eigenvector by its eigenvalue, as the paper's equation 4 does",
    "reconstruction": "Click to put it on the checked canvases; distances are in grey levels",
    "recall": "Click to put it on the checked canvases; judge by RMSE, as cosines flatter",
    "clipped": "The share of this canvas's pixels that lie beyond black or white",
    "exact": "A picture is approximate while it moves, and exact at rest",
}

_HELP = (
    (
        "Faces",
        ("F", "Face by number or name"),
        ("E", "Eigenvector by number"),
        ("↑  ↓", "Step through either"),
        ("S", "Subset of eigenvectors"),
        ("A", "Average face"),
        ("R", "Random face"),
        ("M", "Another model"),
        ("Ctrl+S", "Save as PNG"),
        ("Drop a PNG", "Restore its weights"),
        ("Drop a photo", "Reconstruct and recognise it"),
    ),
    (
        "Sliders",
        ("←  →  wheel", "Move by 0.1 SD"),
        ("Shift", "Ten times finer"),
        ("↑  ↓", "Previous, next slider"),
        ("Enter, digits", "Type a value: 12 or 2 sd"),
        ("Delete", "Put one slider back"),
        ("Ctrl+R", "Reset them all"),
        ("Page Up, Down", "Further sliders"),
        ("U", "Weights or SD"),
        ("Ctrl+Z, Ctrl+Y", "Undo, redo"),
        ("F2–F7, N", "Axes, morph, map and more"),
    ),
    (
        "Canvases",
        ("Click, Ctrl+1–5", "Work on a canvas"),
        ("Shift+click", "Check several"),
        ("L", "Live updating on or off"),
        ("D", "Display the sliders' face"),
        ("T", "Natural or stretch tone"),
        ("V", "Full, 16 levels, monochrome"),
        ("Drag", "Pan, in monochrome"),
        ("F1, ?", "This help"),
        ("Ctrl+Q", "Quit"),
    ),
)


def overlays(session: Session, layout: Layout, under: Sequence[Widget]) -> Iterator[Widget]:
    interaction = session.interaction
    hover, message = interaction.hover, interaction.message
    yield from _trouble(session, layout)
    if interaction.help:
        yield from _help(session, layout)
    elif hover and hover.name == "slider" and not interaction.editor:
        yield from _slider_card(session, layout, hover.item)
    elif hover and hover.name == "thumbnail" and not interaction.editor:
        yield from _face_card(session, layout, hover.item)
    yield from _menu(session, layout, under)
    if message and message.text != str(session.refusal):
        box = layout.window.centred(layout.px(760), layout.px(90))
        box = box._replace(y=layout.bands["status"].y - layout.px(22) - box.height)
        yield Notice(box, message.text, theme.ERROR if message.error else theme.GOOD)


def _trouble(session: Session, layout: Layout) -> Iterator[Widget]:
    """Say why the canvases are not up to date, over them, for as long as it lasts."""
    refusal, px = session.refusal, layout.px
    box = layout.bands["stage"].centred(px(760), px(90))
    box = box._replace(y=layout.bands["stage"].bottom - px(96) - box.height)
    if refusal:
        yield Notice(box, str(refusal), theme.ERROR)
    elif not session.server.status.connected:
        text = f"Reconnecting to {session.server.address}. Your work is kept."
        yield Notice(box, text, theme.WARNING)
    if isinstance(refusal, ModelMismatchError):
        below = box.centred(px(160), px(28))._replace(y=box.bottom + px(6))
        yield button(session.interaction, below, Key("reopen"), "Open the new model", "primary")


def _card(box: Box, key: Key | None = None) -> Plate:
    return Plate(box, theme.WELL, 8, theme.TRACK, key=key)


def _slider_card(session: Session, layout: Layout, index: int) -> Iterator[Widget]:
    """The eigenvector's picture, beside its slider and clear of the canvases."""
    state, px = session.state, layout.px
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
    yield Picture(picture, session.findings.eigenvectors.get([index + 1], picture.height)[0])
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
        (place_in_group(state.model, index).capitalize(), theme.FAINT, theme.SMALL),
        (f"Weight {readings.weight_text(value * slider.scale)}", theme.TEXT, theme.BODY),
        (f"{readings.sd_text(slider.in_sd(value))} SD", theme.ACCENT, theme.STRONG),
    )
    for row, line in enumerate(lines):
        yield Label(Box(left, inside.y + px(2) + row * px(18), inside.right - left, px(18)), *line)


def _face_card(session: Session, layout: Layout, number: int) -> Iterator[Widget]:
    place = number - 1 - session.state.first_thumbnail
    if "strip" not in layout.bands or not 0 <= place < len(layout.thumbnails):
        return
    text = f"Face {number} · {describe_face(session.state.model, number)}"
    cell, px = layout.thumbnails[place], layout.px
    box = Box(0, layout.bands["strip"].y - px(36), px(520), px(36))
    yield Notice(box._replace(x=cell.centre[0] - box.width // 2), text, theme.TRACK)


def _menu(session: Session, layout: Layout, under: Sequence[Widget]) -> Iterator[Widget]:
    interaction, offered, px = session.interaction, entries.offered(session), layout.px
    names, editor = interaction.menu(offered), interaction.editor
    field = next((widget.box for widget in under if editor and widget.key == editor.key), None)
    if not (names and field):
        return
    first = max(min(interaction.menu_row - _MENU_ROWS // 2, len(names) - _MENU_ROWS), 0)
    shown = names[first : first + _MENU_ROWS]
    width = px(420) if max(map(len, names)) > 22 else field.width
    card = Box(field.x, field.bottom + px(4), width, len(shown) * px(26) + 2 * px(5))
    if card.bottom > layout.window.bottom:
        card = card._replace(y=field.y - px(4) - card.height)
    card = card._replace(x=min(card.x, layout.window.right - px(16) - width))
    yield _card(card)
    for n, name in enumerate(shown):
        row = Box(card.x + px(5), card.y + px(5) + n * px(26), width - 2 * px(5), px(26))
        key = Key("menu", offered.index(name))
        fill = theme.CONTROL if interaction.hover == key else theme.WELL
        yield Plate(row, theme.SELECTION if first + n == interaction.menu_row else fill, 4, key=key)
        yield Label(row.inset(px(8), 0), name)


def _help(session: Session, layout: Layout) -> Iterator[Widget]:
    model, px = session.state.model, layout.px
    card = layout.window.centred(px(960), px(476 if model.credit else 436))
    inside = card.inset(px(32), px(28))
    yield Veil(layout.window, key=Key("help"))
    yield Plate(card, theme.BAR, 12, theme.TRACK)
    line = inside._replace(height=px(24))
    yield Label(line, "Eigenloom", theme.TEXT, theme.HEADING)
    yield Label(line, "Esc closes this", theme.FAINT, theme.BODY, "right")
    summary = "A face is a weighted sum of eigenvectors. Choose one, then move its weights."
    yield Label(line._replace(y=line.bottom), summary, theme.QUIET)
    columns = line._replace(y=line.y + px(66)).columns(len(_HELP), px(20))
    for column, (title, *rows) in zip(columns, _HELP, strict=True):
        yield Label(column, str(title), theme.TEXT, theme.STRONG)
        for n, row in enumerate(rows, 1):
            keys = column._replace(y=column.y + n * px(24), width=px(108))
            yield Label(keys, row[0], theme.ACCENT)
            yield Label(keys._replace(x=keys.right, width=column.right - keys.right), row[1])
    foot = Box(inside.x, inside.y + px(346), inside.width, px(1))
    yield Plate(foot, theme.CONTROL)
    facts = (
        f"{model.name} · {model.method} · {model.shape[1]} × {model.shape[0]} "
        f"{'colour' if len(model.shape) == 3 else 'grey'} · {model.rank:,} eigenvectors · "
        f"hash {model.hash[:12]}"
    )
    yield Label(foot._replace(y=foot.y + px(14), height=px(20)), facts, theme.QUIET)
    yield Paragraph(foot._replace(y=foot.y + px(36), height=3 * px(17)), model.credit)
