"""The window: five canvases and a panel of sliders, drawn with pygame."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from eigenloom.client.window.desktop import has_display
from eigenloom.client.window.running import open_window, save_figures

__all__ = ["has_display", "open_window", "save_figures"]
