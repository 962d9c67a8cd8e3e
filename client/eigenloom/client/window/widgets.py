"""What can be on screen. A widget is a value: two that are equal look the same."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from eigenloom.arrays import Pixels
from eigenloom.client.graphics import theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.theme import Align, Colour, Type
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.state.interaction import Control, Editor


@dataclass(frozen=True)
class Widget:
    """Drawn only inside its box. One that is a control answers to the mouse."""

    box: Box
    control: Control | None = field(default=None, kw_only=True)
    hover: bool = field(default=False, kw_only=True)
    focus: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Plate(Widget):
    colour: Colour
    radius: float = 0
    border: Colour | None = None
    hollow: bool = False  # a picture covers all but its edge


@dataclass(frozen=True)
class Veil(Widget):
    """Dims what lies under it."""


@dataclass(frozen=True)
class Text(Widget):
    text: str
    colour: Colour = theme.TEXT
    type: Type = theme.BODY
    align: Align = "left"
    dot: Colour | None = None
    keep_end: bool = False  # long names often differ only there


@dataclass(frozen=True)
class Notice(Widget):
    """Wrapped text on a plate of its own size, at the foot of its box."""

    text: str
    colour: Colour
    hangs: bool = False  # from the top left corner instead


@dataclass(frozen=True)
class Paragraph(Widget):
    text: str


@dataclass(frozen=True)
class Button(Widget):
    text: str
    kind: Literal["plain", "flat", "chosen", "primary"] = "plain"
    enabled: bool = True
    pressed: bool = False


@dataclass(frozen=True)
class CheckBox(Widget):
    text: str
    checked: bool


@dataclass(frozen=True)
class Field(Widget):
    """A line to type in, with its name inside it."""

    label: str
    text: str
    placeholder: str = ""
    editor: Editor | None = None
    menu: bool = False


@dataclass(frozen=True)
class Gauge(Widget):
    """A slider. Positions are pixels from the left of its track."""

    label: str
    track: Box
    knob: int
    average: int
    preset: int | None  # where it was before it was moved


@dataclass(frozen=True)
class Readout(Widget):
    """A slider's value, which can be typed over."""

    text: str
    colour: Colour
    editor: Editor | None = None


@dataclass(frozen=True)
class Picture(Widget):
    pixels: Pixels | None = field(compare=False)
    mode: Mode = Mode.FULL
    pan: tuple[float, float] = (0.5, 0.5)
    # Comparing pixels would cost as much as drawing them. Holding them keeps the id unique.
    identity: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "identity", id(self.pixels))


def widget_at(widgets: list[Widget], point: tuple[int, int]) -> Widget | None:
    """Return the topmost widget at `point` that answers to the mouse."""
    return next((w for w in reversed(widgets) if w.control and w.box.holds(point)), None)


def box_of(widgets: Sequence[Widget], control: Control) -> Box | None:
    return next((widget.box for widget in widgets if widget.control == control), None)
