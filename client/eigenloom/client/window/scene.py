"""The widgets that show a session, band by band from the top of the window."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Literal

from eigenloom.client.window import readings, theme
from eigenloom.client.window.interaction import Interaction, Key
from eigenloom.client.window.layout import DOTS, Box, Layout, SliderBoxes
from eigenloom.client.window.overlays import HINTS, overlays
from eigenloom.client.window.session import Session
from eigenloom.client.window.sliders import SLIDERS_PER_PAGE, Slider, Span
from eigenloom.client.window.state import Mode
from eigenloom.client.window.widgets import (
    Button,
    CheckBox,
    Field,
    Gauge,
    Label,
    Picture,
    Plate,
    Readout,
    Widget,
)


def scene(session: Session, layout: Layout) -> list[Widget]:
    """Return everything on screen, from the back to the front."""
    bands = (_toolbar, _stage, _strip, _panel_bar, _sliders, _status, overlays)
    return [widget for band in bands for widget in band(session, layout)]


def _button(
    interaction: Interaction,
    box: Box,
    key: Key,
    text: str,
    kind: Literal["plain", "flat", "chosen", "primary"] = "plain",
    *,
    enabled: bool = True,
) -> Button:
    hover = interaction.hover == key
    pressed = hover and interaction.pressed == key
    focus = interaction.focus == key
    return Button(box, text, kind, enabled, pressed, key=key, hover=hover, focus=focus)


def _check_box(interaction: Interaction, box: Box, key: Key, text: str, checked: bool) -> CheckBox:
    hover, focus = interaction.hover == key, interaction.focus == key
    return CheckBox(box, text, checked, key=key, hover=hover, focus=focus)


def _segments(
    interaction: Interaction, layout: Layout, name: str, texts: Sequence[str], chosen: int
) -> Iterator[Widget]:
    """A row of buttons of which one is chosen, each about as wide as its text."""
    box = layout.controls[name]
    yield Plate(box, theme.WELL, 6)
    box = box.inset(layout.px(2), layout.px(2))
    shares, x = [len(text) + 3 for text in texts], box.x
    for n, text in enumerate(texts):
        right = box.x + box.width * sum(shares[: n + 1]) // sum(shares)
        part, x = box._replace(x=x, width=right - x), right
        yield _button(interaction, part, Key(name, n), text, "chosen" if n == chosen else "flat")


def _toolbar(session: Session, layout: Layout) -> Iterator[Widget]:
    interaction, model, boxes = session.interaction, session.state.model, layout.controls
    editor = interaction.editor
    yield Plate(layout.bands["toolbar"], theme.BAR)
    for name, placeholder in (
        ("model", "name"),
        ("face", f"1–{len(model.faces)}"),
        ("eigenvector", f"1–{model.rank}"),
        ("subset", "e.g. 1-20,35"),
    ):
        key = Key(name)
        yield Field(
            boxes[name],
            name.capitalize(),
            session.field_text(key),
            placeholder,
            editor if editor and editor.key == key else None,
            menu=name == "model",
            key=key,
            hover=interaction.hover == key,
            focus=interaction.focus == key,
        )
    for name in ("average", "random", "save", "help", "quit"):
        yield _button(interaction, boxes[name], Key(name), name.capitalize())
    chosen = list(Mode).index(session.state.mode)
    yield from _segments(interaction, layout, "mode", [mode.value for mode in Mode], chosen)


def _stage(session: Session, layout: Layout) -> Iterator[Widget]:
    state, interaction = session.state, session.interaction
    yield Plate(layout.bands["stage"], theme.STAGE)
    for n, boxes in zip(state.visible, layout.canvases, strict=True):
        key, checked = Key("canvas", n), n in state.desk.checked
        if checked or interaction.hover == key:
            ring = theme.ACCENT if n == state.desk.active else theme.MUTED_ACCENT
            frame = boxes.picture.inset(-layout.px(4), -layout.px(4))
            yield Plate(frame, ring if checked else theme.DISABLED, 4)
            yield Plate(frame.inset(layout.px(2), layout.px(2)), theme.PANEL, 2)
        else:
            # A face's background can be the very grey of the stage.
            yield Plate(boxes.picture.inset(-1, -1), theme.PANEL)
        if state.mode is Mode.MONOCHROME:
            yield from _pan_bars(session, layout, boxes.picture)
        image = session.canvases[n].canvas.image
        yield Picture(boxes.picture, image, state.mode, state.pan, key=key)
        title, note = state.desk.faces[n].caption
        yield _check_box(interaction, boxes.check, Key("check", n), str(n + 1), checked)
        yield Label(boxes.title, title, theme.TEXT, theme.STRONG, key=key)
        yield Label(boxes.note, note, theme.QUIET, theme.SMALL, key=key)


def _pan_bars(session: Session, layout: Layout, picture: Box) -> Iterator[Widget]:
    """Bars that say which part of a monochrome picture is in view."""
    (height, width), (x, y), px = session.state.model.shape[:2], session.state.pan, layout.px
    wide, tall = picture.width**2 // (width * DOTS), picture.height**2 // (height * DOTS)
    if wide < picture.width:
        left = picture.x + round(x * (picture.width - wide))
        yield Plate(Box(left, picture.y - px(9), wide, px(3)), theme.QUIET, 2)
    if tall < picture.height:
        top = picture.y + round(y * (picture.height - tall))
        yield Plate(Box(picture.right + px(6), top, px(3), tall), theme.QUIET, 2)


def _strip(session: Session, layout: Layout) -> Iterator[Widget]:
    state, model, px = session.state, session.state.model, layout.px
    yield Plate(layout.bands["strip"], theme.BAR, key=Key("strip"))
    line, learned = layout.controls["legend"]._replace(height=px(18)), int(model.learned.sum())
    yield Label(line, "Faces", theme.TEXT, theme.STRONG)
    for row, text, colour in (
        (1, f"{learned:,} learned", theme.GOOD),
        (2, f"{len(model.faces) - learned:,} novel", theme.FAINT),
    ):
        yield Label(line._replace(y=line.y + row * line.height), text, colour, theme.SMALL)

    first, total = state.first_thumbnail, len(model.faces)
    numbers = range(first + 1, min(first + len(layout.thumbnails), total) + 1)
    # The server does the canvases first.
    waiting = any(session.canvases[n].canvas.image is None for n in state.visible)
    pictures = session.thumbnails.get(numbers, layout.thumbnail_height, ask=not waiting)
    for number, cell, pixels in zip(numbers, layout.thumbnails, pictures, strict=False):
        key, chosen = Key("thumbnail", number), number == state.face.number
        picture = cell._replace(height=layout.thumbnail_height).fitted(model.shape)
        if chosen or session.interaction.hover == key:
            yield Plate(picture.inset(-px(2), -px(2)), theme.ACCENT if chosen else theme.QUIET, 2)
        yield Picture(picture, pixels)
        ink = theme.GOOD if model.learned[number - 1] else theme.FAINT
        below = cell._replace(y=cell.bottom - px(13), height=px(13))
        yield Label(below, str(number), ink, theme.TINY, "centre")
        # The bar says "learned" to those who cannot tell the colours apart.
        if model.learned[number - 1]:
            yield Plate(picture._replace(y=picture.bottom - px(2), height=px(2)), theme.GOOD)
        yield Widget(cell.inset(-px(2), 0), key=key)

    if total > len(layout.thumbnails):
        bar, key = layout.controls["scrollbar"], Key("scrollbar")
        rail = bar.centred(bar.width, px(4))
        width = max(rail.width * len(numbers) // total, px(24))
        x = rail.x + (rail.width - width) * first // (total - len(layout.thumbnails))
        lit = session.interaction.hover == key
        yield Plate(rail, theme.PANEL, 2)
        yield Plate(rail._replace(x=x, width=width), theme.QUIET if lit else theme.TRACK, 2)
        yield Widget(bar, key=key)


def _panel_bar(session: Session, layout: Layout) -> Iterator[Widget]:
    state, interaction, boxes = session.state, session.interaction, layout.controls
    yield Plate(layout.bands["panel"], theme.PANEL, key=Key("panel"))
    heading = boxes["heading"]._replace(width=layout.px(62))
    rest = boxes["heading"]._replace(x=heading.right, width=boxes["heading"].right - heading.right)
    yield Label(heading, "Weights", theme.TEXT, theme.STRONG)
    title, _ = state.face.caption
    if state.desk.draft:
        yield Label(rest, f"Waiting for Display · {title}", theme.WARNING)
    else:
        others = [str(n + 1) for n in state.targets if n != state.desk.active]
        along = f", with {', '.join(others)}" if others else ""
        yield Label(rest, f"Canvas {state.desk.active + 1}{along} · {title}", theme.QUIET)

    if state.pages > 1:
        shown = state.page_sliders
        text = f"{shown.start + 1}–{shown.stop} of {state.model.rank}"
        yield Label(boxes["page"], text, theme.QUIET, theme.BODY, "centre")
        for name, arrow, enabled in (
            ("previous", "<", state.page > 0),
            ("next", ">", state.page < state.pages - 1),
        ):
            yield _button(interaction, boxes[name], Key(name), arrow, enabled=enabled)
    yield from _segments(interaction, layout, "units", ("Weight", "SD"), state.in_sd)
    stretched = state.face.tone == "stretch"
    yield _check_box(interaction, boxes["tone"], Key("tone"), "Stretch tone", stretched)
    yield _check_box(interaction, boxes["live"], Key("live"), "Live", state.live)
    targets = [state.desk.faces[n] for n in state.targets]
    resettable = targets if state.live else [state.face]
    for name, enabled in (
        ("display", any(face is not state.face for face in targets)),
        ("undo", state.can_undo),
        ("redo", state.can_redo),
        ("reset", any(face.edited or face.subset for face in resettable)),
    ):
        urgent = name == "display" and state.desk.draft is not None
        kind: Literal["primary", "plain"] = "primary" if urgent else "plain"
        yield _button(interaction, boxes[name], Key(name), name.capitalize(), kind, enabled=enabled)


def _sliders(session: Session, layout: Layout) -> Iterator[Widget]:
    # Each column has a plate, or a value would seem to belong to the number on its right.
    shown, rows = layout.sliders[: len(session.state.page_sliders)], layout.slider_rows
    for first in range(0, len(shown), rows):
        top, end = shown[first].body, shown[first : first + rows][-1].value
        column = Box(top.x, top.y, end.right - top.x, end.bottom - top.y)
        yield Plate(column.inset(-layout.px(2), -layout.px(2)), theme.COLUMN, 5)
    state, interaction, face = session.state, session.interaction, session.state.face
    typing = interaction.editor.key if interaction.editor else None
    busy = {key.item for key in (interaction.hover, interaction.focus, typing) if key}
    for index, boxes in zip(state.page_sliders, shown, strict=True):
        slider = state.slider(index)
        values = slider.value(face.weights), slider.value(face.preset)
        span = face.spans.get(slider.label)
        gauge, readout = _slider(slider, index, boxes, *values, span, state.in_sd)
        if index in busy:
            hover, focus = interaction.hover, interaction.focus
            editor = interaction.editor if typing == readout.key else None
            gauge = replace(gauge, hover=hover == gauge.key, focus=focus == gauge.key)
            readout = replace(readout, hover=hover == readout.key, editor=editor)
        yield gauge
        yield readout


@lru_cache(maxsize=2 * SLIDERS_PER_PAGE)  # in a drag, all but one are as in the last frame
def _slider(
    slider: Slider,
    index: int,
    boxes: SliderBoxes,
    value: float,
    preset: float,
    widened: Span | None,
    in_sd: bool,
) -> tuple[Gauge, Readout]:
    span, moved = slider.span(value, widened), abs(value - preset) > slider.deviation * 1e-6

    def position(value: float) -> int:
        return round(min(max(span.share(value), 0), 1) * boxes.track.width)

    gauge = Gauge(
        boxes.body,
        slider.label,
        boxes.track,
        knob=position(value),
        average=position(slider.average),
        preset=position(preset) if moved else None,
        key=Key("slider", index),
    )
    if in_sd:
        text = readings.sd_text(slider.in_sd(value))
    else:
        text = readings.weight_text(value * slider.scale)
    ink = theme.FAINT if not value else theme.WARNING if moved else theme.TEXT
    return gauge, Readout(boxes.value, text, ink, key=Key("value", index))


def _status(session: Session, layout: Layout) -> Iterator[Widget]:
    state, meter, boxes = session.state, session.meter, layout.controls
    canvas = session.canvases[state.desk.active].canvas
    yield Plate(layout.bands["status"], theme.BAR)

    def label(
        name: str, text: str, colour: theme.Colour = theme.FAINT, dot: theme.Colour | None = None
    ) -> Label:
        return Label(boxes[name], text, colour, theme.SMALL, dot=dot, key=Key(name))

    if meter.status.connected:
        yield label("server", session.server.address, dot=theme.GOOD)
    else:
        yield label("server", f"Reconnecting to {session.server.address}", theme.ERROR, theme.ERROR)
    round_trip_s = meter.status.round_trip_s or session.server.status.round_trip_s
    yield label("round trip", readings.round_trip_text(round_trip_s))
    yield label("sent", f"↑ {readings.rate_text(meter.sent_per_s)}")
    yield label("received", f"↓ {readings.rate_text(meter.received_per_s)}")
    clipping = theme.WARNING if canvas.clipped >= 0.001 else theme.FAINT
    yield label("clipped", readings.clipped_text(canvas.clipped), clipping)
    if canvas.exact:
        yield label("exact", "Exact", dot=theme.GOOD)
    else:
        yield label("exact", "Approximate", dot=theme.WARNING)

    hover = session.interaction.hover
    hint = HINTS.get(hover.name, "") if hover else ""
    if hover and hover.name == "canvas" and state.mode is Mode.MONOCHROME:
        picture, (height, width) = layout.canvases[0].picture, state.model.shape[:2]
        if picture.width < width * DOTS or picture.height < height * DOTS:
            hint = "Drag to pan. Ctrl+1 to Ctrl+5 bring the other canvases into view."
    ink = theme.QUIET if hint else theme.FAINT
    yield Label(boxes["credit"], hint or state.model.credit, ink, theme.SMALL, "right")
