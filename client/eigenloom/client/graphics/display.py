"""Starting SDL, where there is a desktop."""

import os
import sys
import threading

import pygame

from eigenloom.errors import EigenloomError

_HINTS = {
    # Windows would otherwise enlarge the window as a bitmap, blurring type and dots.
    "SDL_WINDOWS_DPI_AWARENESS": "permonitorv2",
    "SDL_IME_SHOW_UI": "1",  # an input method's own list of words
    "SDL_MAC_CTRL_CLICK_EMULATE_RIGHT_CLICK": "1",
    "SDL_MOUSE_FOCUS_CLICKTHROUGH": "1",
    "SDL_VIDEO_ALLOW_SCREENSAVER": "1",
}


def has_display() -> bool:
    """Return whether there is a desktop to open a window on."""
    if sys.platform == "darwin" and threading.current_thread() is not threading.main_thread():
        raise EigenloomError("macOS opens windows only on the main thread. Call this from there.")
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    if sys.platform not in ("win32", "darwin") and not named:
        return False
    for name, value in _HINTS.items():
        os.environ.setdefault(name, value)
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")
