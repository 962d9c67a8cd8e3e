"""Where everything goes, from the window's size and the model's shape."""

from eigenloom.client.window.layout.bands import (
    DESIGN_SIZE,
    DOTS,
    SMALLEST_SCALE,
    Layout,
    SliderBoxes,
    lay_out,
    scale_for,
)
from eigenloom.client.window.layout.box import Box

__all__ = [
    "DESIGN_SIZE",
    "DOTS",
    "SMALLEST_SCALE",
    "Box",
    "Layout",
    "SliderBoxes",
    "lay_out",
    "scale_for",
]
