"""What can be on screen. A widget is a value: two that are equal look the same."""

from collections.abc import Sequence
from typing import Literal

import msgspec
import pygame

from eigenloom.arrays import Pixels
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.theme import Align, Colour, Type
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.interaction import Control, Editor


class _Handled(msgspec.Struct, frozen=True, cache_hash=True, kw_only=True):
    """The fields that are given by name. Dataclasses would be slow: a frame compares hundreds."""

    control: Control | None = None
    hover: bool = False
    focus: bool = False


class Widget(_Handled, frozen=True):
    """Drawn only inside its box. One that is a control answers to the mouse."""

    box: Box


class Plate(Widget, frozen=True):
    colour: Colour
    radius: float = 0
    border: Colour | None = None
    hollow: bool = False  # a picture covers all but its edge


class Veil(Widget, frozen=True):
    """Dims what lies under it."""


class Text(Widget, frozen=True):
    text: str
    colour: Colour = theme.TEXT
    type: Type = theme.BODY
    align: Align = "left"
    dot: Colour | None = None
    keep_end: bool = False  # long names often differ only there


class Notice(Widget, frozen=True):
    """Wrapped text on a plate of its own size, at the foot of its box."""

    text: str
    colour: Colour
    hangs: bool = False  # from the top left corner instead


class Paragraph(Widget, frozen=True):
    text: str


class Button(Widget, frozen=True):
    text: str
    kind: Literal["plain", "flat", "chosen", "primary"] = "plain"
    enabled: bool = True
    pressed: bool = False


class CheckBox(Widget, frozen=True):
    text: str
    checked: bool


class Field(Widget, frozen=True):
    """A line to type in, with its name inside it."""

    label: str
    text: str
    placeholder: str = ""
    editor: Editor | None = None
    menu: bool = False


class Gauge(Widget, frozen=True):
    """A slider. Positions are pixels from the left of its track."""

    label: str
    track: Box
    knob: int
    average: int
    preset: int | None  # where it was before it was moved


class Readout(Widget, frozen=True):
    """A slider's value, which can be typed over."""

    text: str
    colour: Colour
    editor: Editor | None = None


class Plot(Widget, frozen=True):
    """A surface of the box's own size, which is never drawn on again."""

    surface: pygame.Surface


class Picture(Widget, frozen=True):
    pixels: Pixels | None
    mode: Mode = Mode.FULL
    pan: tuple[float, float] = (0.5, 0.5)

    @property
    def identity(self) -> int:
        """Comparing pixels would cost as much as drawing them. Holding them keeps this unique."""
        return id(self.pixels)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and self._key() == other._key()

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((self.box, id(self.pixels)))

    def _key(self) -> tuple[object, ...]:
        return self.box, id(self.pixels), self.mode, self.pan, self.control, self.hover, self.focus


def widget_at(widgets: list[Widget], point: tuple[int, int]) -> Widget | None:
    """Return the topmost widget at `point` that answers to the mouse."""
    return next((w for w in reversed(widgets) if w.control and w.box.holds(point)), None)


def box_of(widgets: Sequence[Widget], control: Control) -> Box | None:
    return next((widget.box for widget in widgets if widget.control == control), None)
