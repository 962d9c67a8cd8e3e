"""The window: five canvases and a panel of sliders, drawn with pygame."""

from eigenloom.client.graphics.display import has_display
from eigenloom.client.window.running import open_window, save_figures

__all__ = ["has_display", "open_window", "save_figures"]
