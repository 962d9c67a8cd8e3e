"""The widgets that show a session, band by band from the top of the window."""

from collections.abc import Iterator
from typing import Literal

from eigenloom.client.window import readings, theme
from eigenloom.client.window.choices import View
from eigenloom.client.window.controls import button, check_box, field, segments
from eigenloom.client.window.interaction import Key
from eigenloom.client.window.layout import DOTS, Box, Layout
from eigenloom.client.window.overlays import HINTS, overlays
from eigenloom.client.window.saving import saved_suffixes
from eigenloom.client.window.session import Session
from eigenloom.client.window.state import Mode, State
from eigenloom.client.window.views import VIEWS
from eigenloom.client.window.widgets import Label, Picture, Plate, Widget


def scene(session: Session, layout: Layout) -> list[Widget]:
    """Return everything on screen, from the back to the front, which is Tab's order too."""
    bands = (_toolbar, _stage, _panel_bar, VIEWS[session.state.view], _strip, _status)
    under = [widget for band in bands for widget in band(session, layout)]
    return [*under, *overlays(session, layout, under)]


def _toolbar(session: Session, layout: Layout) -> Iterator[Widget]:
    interaction, model, boxes = session.interaction, session.state.model, layout.controls
    yield Plate(layout.bands["toolbar"], theme.BAR)
    for name, placeholder in (
        ("model", "name"),
        ("face", f"1–{len(model.faces)}"),
        ("eigenvector", f"1–{model.rank}"),
        ("subset", "e.g. 1-20,35"),
    ):
        yield field(session, boxes[name], name, placeholder)
    for name in ("average", "random"):
        yield button(interaction, boxes[name], Key(name), name.capitalize())
    modes, chosen = [mode.value for mode in Mode], list(Mode).index(session.state.mode)
    yield from segments(interaction, layout, boxes["mode"], "mode", modes, chosen)
    for name in ("save", "help", "quit"):
        yield button(interaction, boxes[name], Key(name), name.capitalize())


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
        yield check_box(interaction, boxes.check, Key("check", n), str(n + 1), checked)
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
    if "strip" not in layout.bands:
        return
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
    pictures = session.findings.faces.get(numbers, layout.thumbnail_height, ask=not waiting)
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
    views, chosen = [view.value for view in View], list(View).index(state.view)
    yield from segments(interaction, layout, boxes["view"], "view", views, chosen)
    if state.desk.draft:
        yield Label(boxes["heading"], "Waiting for Display", theme.WARNING)
    else:
        first, *others = sorted(state.targets, key=lambda n: n != state.desk.active)
        along = "".join(f", {n + 1}" for n in others)
        yield Label(
            boxes["heading"], f"Canvas{(others and 'es') or ''} {first + 1}{along}", theme.QUIET
        )

    if state.pages > 1:
        yield Label(boxes["page"], _page_text(state), theme.QUIET, theme.BODY, "centre")
        for name, arrow, enabled in (
            ("previous", "<", state.page > 0),
            ("next", ">", state.page < state.pages - 1),
        ):
            yield button(interaction, boxes[name], Key(name), arrow, enabled=enabled)
    if state.view is View.WEIGHTS:
        units = ("Weight", "SD")
        yield from segments(interaction, layout, boxes["units"], "units", units, state.in_sd)
    stretched = state.face.tone == "stretch"
    yield check_box(interaction, boxes["tone"], Key("tone"), "Stretch tone", stretched)
    yield check_box(interaction, boxes["live"], Key("live"), "Live", state.live)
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
        yield button(interaction, boxes[name], Key(name), name.capitalize(), kind, enabled=enabled)


def _page_text(state: State) -> str:
    if state.view is View.AXES or len(state.groups) > 1:
        return f"Page {state.page + 1} of {state.pages}"
    shown = state.page_weights[0]
    return f"{shown.start + 1}–{shown.stop} of {state.model.rank}"


def _status(session: Session, layout: Layout) -> Iterator[Widget]:
    state, meter, boxes = session.state, session.meter, layout.controls
    canvas = session.canvases[state.desk.active].canvas
    yield Plate(layout.bands["status"], theme.BAR)

    def label(
        name: str, text: str, colour: theme.Colour = theme.FAINT, dot: theme.Colour | None = None
    ) -> Label:
        return Label(boxes[name], text, colour, theme.SMALL, dot=dot, key=Key(name))

    if session.refusal:
        yield label("server", f"Refused by {session.server.address}", theme.ERROR, theme.ERROR)
    elif session.server.status.connected:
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
    if hover and hover.name == "value" and state.view is not View.WEIGHTS:
        hint = "Click to type a number"
    elif hover and hover.name == "save" and len(saved_suffixes(state.model)) > 1:
        hint = "Save each checked canvas as a PNG, with its landmarks as .tem (Ctrl+S)"
    elif hover and hover.name == "canvas" and state.mode is Mode.MONOCHROME:
        picture, (height, width) = layout.canvases[0].picture, state.model.shape[:2]
        if picture.width < width * DOTS or picture.height < height * DOTS:
            hint = "Drag to pan. Ctrl+1 to Ctrl+5 bring the other canvases into view."
    ink = theme.QUIET if hint else theme.FAINT
    yield Label(boxes["credit"], hint or state.model.credit, ink, theme.SMALL, "right")
