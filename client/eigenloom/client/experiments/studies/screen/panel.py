"""A window that shows a surface pixel for pixel, also on a display of high density.

`pygame.display` cannot: on a Retina or scaled Wayland display, the system enlarges its surface.
"""

import os

import pygame
from pygame._sdl2.video import Renderer, Texture, Window

from eigenloom.client.graphics.display import has_display
from eigenloom.errors import EigenloomError

_WINDOW_SHARE = 0.85

if not hasattr(pygame, "IS_CE"):
    # pygame 2.6 is built with 0 for SDL_WINDOW_ALLOW_HIGHDPI. This gives it pygame-ce's keyword.
    Window._kwarg_to_flag["allow_high_dpi"] = 0x2000  # type: ignore[attr-defined]


class Panel:
    """With `vsync`, it asks that each `present` wait for the display's refresh."""

    def __init__(self, background: pygame.Color, *, windowed: bool, vsync: bool) -> None:
        # macOS would slide to a new desktop, and the window would have its size only afterwards.
        os.environ.setdefault("SDL_VIDEO_MAC_FULLSCREEN_SPACES", "0")
        if not has_display():
            raise EigenloomError("There is no display to run a study on. --simulate needs none.")
        share = _WINDOW_SHARE if windowed else 1
        size = [round(side * share) for side in pygame.display.get_desktop_sizes()[0]]
        self._window = Window(
            "Eigenloom study", size, fullscreen_desktop=not windowed, allow_high_dpi=True
        )
        # With no refresh to wait for, OpenGL on an X server that imitates it only slows each flip.
        direct = not vsync and pygame.display.get_driver() == "x11"
        if direct:
            os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
        self._renderer = Renderer(self._window, accelerated=0 if direct else -1, vsync=vsync)
        self._renderer.draw_color = background
        self._texture: Texture | None = None
        self.present()
        pygame.event.pump()

    @property
    def size(self) -> tuple[int, int]:
        """In the display's own pixels."""
        return self._renderer.get_viewport().size

    def load(self, surface: pygame.Surface) -> None:
        """Take a copy of what `present` is to show."""
        if self._texture is None:
            self._texture = Texture.from_surface(self._renderer, surface)
        else:
            self._texture.update(surface)

    def present(self) -> None:
        self._renderer.clear()
        if self._texture:
            # Never stretched, whatever has happened to the window.
            self._texture.draw(dstrect=self._texture.get_rect())
        self._renderer.present()

    def pixel_at(self, point: tuple[int, int]) -> tuple[int, int]:
        """Return the pixel under a position of the mouse, which the system gives in points."""
        density = self.size[0] / next(iter(self._window.size))
        return int(point[0] * density), int(point[1] * density)

    def close(self) -> None:
        # In this order, since pygame frees each part through the one that holds it.
        del self._texture, self._renderer
        self._window.destroy()
