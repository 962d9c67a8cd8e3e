"""What the window needs of the operating system's desktop."""

import ctypes
import os
import sys

import pygame

from eigenloom.client.graphics import DESIGN_SIZE, theme
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.display import has_display
from eigenloom.client.graphics.pen import Pen
from eigenloom.errors import EigenloomError


def open_screen(size: tuple[int, int] | None, scale: float | None) -> pygame.Surface:
    if not has_display():
        raise EigenloomError(
            "There is no display to open a window on. `eigenloom render` writes pictures instead."
        )
    if pygame.display.get_driver() == "x11":
        # Through OpenGL, SDL would send the whole window for each small change.
        os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
    pygame.display.set_caption("Eigenloom")
    pygame.display.set_icon(_icon())
    pygame.key.set_repeat(350, 35)
    return pygame.display.set_mode(size or _opening_size(scale), pygame.RESIZABLE)


def system_scale() -> float:
    """Return by how much the user has Windows enlarge text. Other systems enlarge the window."""
    if sys.platform == "win32":
        return float(ctypes.windll.user32.GetDpiForSystem()) / 96
    return 1.0


def clipboard_text() -> str:
    pygame.scrap.init()
    content = pygame.scrap.get("text/plain;charset=utf-8") or b""
    # Whatever the type says, pygame hands over Windows' own text, with what follows its end.
    text = content.decode("utf-16-le" if sys.platform == "win32" else "utf-8", "replace")
    return text.partition("\0")[0]


def _opening_size(scale: float | None) -> tuple[int, int]:
    """Return a size that leaves room on the desktop for its own bars."""
    desktop = pygame.display.get_desktop_sizes()[0]
    most = min(desktop[0] / DESIGN_SIZE[0], desktop[1] * 0.92 / DESIGN_SIZE[1])
    zoom = min(scale or max(most * 0.9, system_scale()), most)
    return round(DESIGN_SIZE[0] * zoom), round(DESIGN_SIZE[1] * zoom)


def _icon() -> pygame.Surface:
    """Three sliders."""
    icon = pygame.Surface((64, 64), pygame.SRCALPHA)
    pen = Pen(icon, 1)
    pen.plate(Box(0, 0, 64, 64), theme.BAR, 14)
    for x, y in ((40, 18), (22, 32), (34, 46)):
        pen.plate(Box(12, y - 1, 40, 3), theme.DISABLED)
        pen.disc((x, y), 6, theme.ACCENT)
    return icon
