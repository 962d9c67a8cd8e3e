"""Where everything goes, from the window's size and the model's shape."""

from eigenloom.client.window.layout.bands import (
    DOTS,
    SMALLEST_SCALE,
    Layout,
    SliderBoxes,
    lay_out,
    scale_for,
)

__all__ = [
    "DOTS",
    "SMALLEST_SCALE",
    "Layout",
    "SliderBoxes",
    "lay_out",
    "scale_for",
]
