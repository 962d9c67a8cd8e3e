"""How each widget looks."""

from functools import singledispatch

import pygame

from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen, Points
from eigenloom.client.window.state.interaction import Editor
from eigenloom.client.window.widgets import (
    Button,
    CheckBox,
    Field,
    Gauge,
    Notice,
    Paragraph,
    Plate,
    Plot,
    Readout,
    Text,
    Veil,
    Widget,
)

_RADIUS = 5
_TICK: Points = ((0.22, 0.52), (0.42, 0.72), (0.78, 0.28))
_DOWN: Points = ((0.2, 0.36), (0.5, 0.66), (0.8, 0.36))
_ARROWS: dict[str, Points] = {
    "<": ((0.64, 0.16), (0.3, 0.5), (0.64, 0.84)),
    ">": ((0.36, 0.16), (0.7, 0.5), (0.36, 0.84)),
}


@singledispatch
def draw(widget: Widget, pen: Pen) -> None:
    """Draw a widget. A bare one is a place to click, and looks like nothing."""


@draw.register
def _plate(widget: Plate, pen: Pen) -> None:
    pen.plate(widget.box, widget.colour, widget.radius, widget.border, hollow=widget.hollow)


@draw.register
def _plot(widget: Plot, pen: Pen) -> None:
    pen.surface.blit(widget.surface, widget.box[:2])


@draw.register
def _veil(widget: Veil, pen: Pen) -> None:
    # pygame blends a blit with vector instructions, but a fill one pixel at a time.
    area = pen.surface.get_clip()
    band = pygame.Surface((area.width, 16), depth=32)
    band.fill((90, 90, 90))
    for y in range(area.top, area.bottom, band.get_height()):
        pen.surface.blit(band, (area.x, y), special_flags=pygame.BLEND_RGB_MULT)


@draw.register
def _text(widget: Text, pen: Pen) -> None:
    box = widget.box
    if widget.dot:
        pen.disc((box.x + pen.px(3), box.centre[1]), 3, widget.dot)
        box = _after(box, pen.px(11))
    text = pen.shortened(widget.text, widget.type, box.width, keep_end=widget.keep_end)
    pen.text(box, text, widget.colour, widget.type, widget.align)


@draw.register
def _paragraph(widget: Paragraph, pen: Pen) -> None:
    _lines(pen, widget.box, _wrapped(pen, widget.box, widget.text), theme.FAINT)


@draw.register
def _notice(widget: Notice, pen: Pen) -> None:
    margin = pen.px(14), pen.px(9)
    lines = _wrapped(pen, widget.box.inset(*margin), widget.text)
    width = max((pen.width(line, theme.BODY) for line in lines), default=0) + 2 * margin[0]
    height = len(lines) * pen.px(17) + 2 * margin[1]
    box = widget.box.centred(width, height)._replace(y=widget.box.bottom - height)
    if widget.hangs:
        box = box._replace(x=widget.box.x, y=widget.box.y)
    pen.plate(box, theme.WELL, 7, widget.colour)
    _lines(pen, box.inset(*margin), lines, theme.TEXT)


@draw.register
def _button(widget: Button, pen: Pen) -> None:
    fill = {"plain": theme.CONTROL, "chosen": theme.TRACK, "primary": theme.ACCENT}.get(widget.kind)
    ink = {"flat": theme.QUIET, "primary": theme.WELL}.get(widget.kind, theme.TEXT)
    if not widget.enabled:
        ink = theme.DISABLED
    elif widget.pressed:
        fill, ink = theme.SELECTION, theme.TEXT
    elif widget.hover and widget.kind in ("plain", "flat"):
        fill, ink = theme.HOVER if fill else theme.CONTROL, theme.TEXT
    if fill or widget.focus:
        ring = theme.TEXT if widget.kind == "primary" else theme.ACCENT
        pen.plate(widget.box, fill or theme.WELL, _RADIUS, ring if widget.focus else None)
    if widget.text in _ARROWS:
        pen.stroke(widget.box.centred(pen.px(12), pen.px(12)), _ARROWS[widget.text], ink)
    else:
        pen.text(widget.box, widget.text, ink, theme.BODY, "centre")


@draw.register
def _check_box(widget: CheckBox, pen: Pen) -> None:
    side = pen.px(15)
    square = widget.box._replace(width=side).centred(side, side)
    border = theme.TEXT if widget.hover or widget.focus else None
    if widget.checked:
        pen.plate(square, theme.ACCENT, 4, border)
        pen.stroke(square, _TICK, theme.WELL)
    else:
        pen.plate(square, theme.PANEL, 4, border or theme.FAINT)
    ink = theme.ACCENT if widget.focus else theme.TEXT if widget.hover else theme.QUIET
    pen.text(_after(widget.box, pen.px(21)), widget.text, ink, theme.BODY)


@draw.register
def _field(widget: Field, pen: Pen) -> None:
    border = theme.ACCENT if widget.focus else theme.DISABLED if widget.hover else theme.CONTROL
    pen.plate(widget.box, theme.WELL, _RADIUS, border)
    box = widget.box.inset(pen.px(9), pen.px(5))
    pen.text(box, widget.label, theme.QUIET, theme.BODY)
    box = _after(box, pen.width(widget.label, theme.BODY) + pen.px(8))
    if widget.menu:
        side = pen.px(11)
        box = box._replace(width=box.width - side)
        pen.stroke(Box(box.right, box.centre[1] - side // 2, side, side), _DOWN, theme.QUIET)
    if not (widget.editor.text + widget.editor.composing if widget.editor else widget.text):
        pen.text(box, widget.placeholder, theme.DISABLED, theme.BODY)
    if widget.editor:
        _editor(pen, box, widget.editor, theme.BODY)
    else:
        text = pen.shortened(widget.text, theme.BODY, box.width, keep_end=True)
        pen.text(box, text, theme.TEXT, theme.BODY)


@draw.register
def _gauge(widget: Gauge, pen: Pen) -> None:
    (x, top, _, height), (start, _, length, _) = widget.box, widget.track
    y, line, lit = top + height // 2, pen.px(1), widget.hover or widget.focus
    ink = theme.ACCENT if widget.focus else theme.TEXT if lit else theme.FAINT
    pen.text(Box(x, top, start - x - pen.px(7), height), widget.label, ink, theme.TINY, "right")

    def bar(left: int, width: int, half_height: int, colour: theme.Colour) -> None:
        pen.fill((start + left, y - half_height, width, 2 * half_height), colour)

    bar(0, length, line, theme.DISABLED if lit else theme.TRACK)
    bar(widget.average, line, pen.px(4), theme.DISABLED)
    bar(min(widget.average, widget.knob), abs(widget.knob - widget.average), line, theme.ACCENT)
    if widget.preset is not None:
        bar(widget.preset, line, pen.px(5), theme.WARNING)
    knob = theme.ACCENT if widget.focus else theme.TEXT if lit else theme.QUIET
    pen.disc((start + widget.knob, y), 5.6 if lit else 4, knob)


@draw.register
def _readout(widget: Readout, pen: Pen) -> None:
    box, margin = widget.box, pen.px(3)
    if widget.editor:
        pen.plate(box, theme.WELL, 4, theme.ACCENT)
        _editor(pen, box.inset(margin, margin), widget.editor, theme.SMALL)
        return
    if widget.hover:
        pen.plate(box, theme.WELL, 4)
    room = Box(box.x, box.y, box.width - margin, box.height)
    pen.text(room, widget.text, widget.colour, theme.SMALL, "right")


def _editor(pen: Pen, box: Box, editor: Editor, type: theme.Type) -> None:
    """Draw text that is being typed, scrolled so that the caret shows."""
    outer, unfinished = pen.surface.get_clip(), pen.width(editor.composing, type)
    if editor.composing:
        editor = editor.typed(editor.composing)
    pen.surface.set_clip(outer.clip(box.inset(0, -pen.px(2))))
    caret = pen.width(editor.text[: editor.caret], type)
    hidden = 0 if editor.selected else max(caret + pen.px(1) - box.width, 0)
    line = box._replace(x=box.x - hidden, width=pen.width(editor.text, type))
    if editor.selected and editor.text:
        pen.plate(line, theme.SELECTION)
    else:
        pen.plate(line._replace(x=line.x + caret, width=pen.px(1)), theme.ACCENT)
    pen.plate(Box(line.x + caret - unfinished, line.bottom, unfinished, pen.px(1)), theme.ACCENT)
    pen.text(line, editor.text, theme.TEXT, type)
    pen.surface.set_clip(outer)


def _after(box: Box, width: int) -> Box:
    return box._replace(x=box.x + width, width=box.width - width)


def _wrapped(pen: Pen, box: Box, text: str) -> list[str]:
    lines, room = pen.wrapped(text, theme.BODY, box.width), box.height // pen.px(17)
    if len(lines) <= room:
        return lines
    return [*lines[: room - 1], pen.shortened(" ".join(lines[room - 1 :]), theme.BODY, box.width)]


def _lines(pen: Pen, box: Box, lines: list[str], colour: theme.Colour) -> None:
    for n, line in enumerate(lines):
        row = box._replace(y=box.y + n * pen.px(17), height=pen.px(17))
        pen.text(row, line, colour, theme.BODY)
