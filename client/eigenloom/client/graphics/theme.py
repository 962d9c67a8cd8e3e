"""Colours and type. The greys are neutral, so that they tint no face."""

from typing import Literal, NamedTuple

Align = Literal["left", "centre", "right"]
Colour = tuple[int, int, int]

BAR: Colour = (25, 25, 25)
PANEL: Colour = (32, 32, 32)
COLUMN: Colour = (41, 41, 41)
STAGE: Colour = (62, 62, 62)
WELL: Colour = (14, 14, 14)
CONTROL: Colour = (50, 50, 50)
HOVER: Colour = (68, 68, 68)
TRACK: Colour = (78, 78, 78)

TEXT: Colour = (234, 234, 234)
QUIET: Colour = (178, 178, 178)
FAINT: Colour = (146, 146, 146)
DISABLED: Colour = (112, 112, 112)

ACCENT: Colour = (122, 176, 255)
MUTED_ACCENT: Colour = (92, 122, 166)
SELECTION: Colour = (52, 86, 138)
GOOD: Colour = (116, 200, 150)
WARNING: Colour = (236, 184, 96)
ERROR: Colour = (244, 128, 118)

# Far apart in hue or lightness, for those who confuse red and green too.
CATEGORIES: tuple[Colour, ...] = (
    (96, 170, 250),
    (245, 160, 60),
    (70, 196, 160),
    (228, 130, 190),
    (238, 228, 100),
    (150, 120, 240),
    (214, 84, 64),
)
# From low numbers to high ones. Lightness rises all the way.
RAMP: tuple[Colour, ...] = ((112, 78, 200), (70, 140, 210), (70, 196, 160), (246, 232, 90))


class Type(NamedTuple):
    size: float
    bold: bool = False


TINY = Type(10)
SMALL = Type(11)
BODY = Type(12)
STRONG = Type(12, bold=True)
HEADING = Type(17, bold=True)
