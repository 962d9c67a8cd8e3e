"""The window: five canvases and a panel of sliders, drawn with pygame."""

import os

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from eigenloom.client.window.screen import has_display, open_window, save_figures

__all__ = ["has_display", "open_window", "save_figures"]
