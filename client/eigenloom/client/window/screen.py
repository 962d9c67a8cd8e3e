"""Running the window: on the desktop until it is closed, or off screen to take its picture."""

import os
import sys
import time
from contextlib import closing
from pathlib import Path

import pygame
from PIL import Image

from eigenloom.client import Server
from eigenloom.client.window import theme
from eigenloom.client.window.layout import DESIGN_SIZE, SMALLEST_SCALE, Box
from eigenloom.client.window.pen import Pen
from eigenloom.client.window.readings import METER_PERIOD_S
from eigenloom.client.window.window import Window
from eigenloom.errors import EigenloomError, InvalidInputError, ServerUnavailableError
from eigenloom.formats.files import replacing

FIGURES = (3, 4, 5)

_LARGEST_SCALE = 4
_FRAME_S = 1 / 120
_IDLE_POLL_S = 1 / 20
_ALERT_S = 2.0  # after input, for how long more of it is looked for every frame
_FIGURE_SIZE = (1920, 1080)
_FIGURE_TIMEOUT_S = 60.0


def has_display() -> bool:
    """Return whether there is a desktop to open a window on."""
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")))
    if sys.platform not in ("win32", "darwin") and not named:
        return False
    # Windows would otherwise enlarge the window as a bitmap, blurring type and dots.
    os.environ.setdefault("SDL_WINDOWS_DPI_AWARENESS", "permonitorv2")
    os.environ.setdefault("SDL_VIDEO_ALLOW_SCREENSAVER", "1")
    os.environ.setdefault("SDL_MOUSE_FOCUS_CLICKTHROUGH", "1")
    try:
        pygame.display.init()
    except pygame.error:
        return False
    return pygame.display.get_driver() not in ("dummy", "offscreen")


def open_window(
    server: Server,
    *,
    model: str | None = None,
    scale: float | None = None,
    figure: int | None = None,
    size: tuple[int, int] | None = None,
    folder: Path | None = None,
) -> None:
    """Show the window until it is closed.

    It opens on the paper's `figure` (3 unless given) of `model` (the server's first unless
    given). `scale` sizes type and controls, and canvases are saved in `folder`.
    """
    if figure not in (None, *FIGURES):
        raise InvalidInputError(f"The window opens on Figure 3, 4 or 5, not {figure}.")
    if scale is not None and not SMALLEST_SCALE <= scale <= _LARGEST_SCALE:
        raise InvalidInputError(
            f"A scale of {scale:g} is out of range: give {SMALLEST_SCALE} to {_LARGEST_SCALE}."
        )
    window = Window(server, model=model, figure=figure or 3, scale=scale, folder=folder)
    with closing(window):
        try:
            window.draw_on(open_screen(size, scale))
            run(window)
        finally:
            pygame.display.quit()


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


def run(window: Window) -> None:
    """Step the window whenever something happens, until it is closed.

    pygame.event.wait looks for input every millisecond, so sleeping here costs less.
    """
    stepped_s = alert_until_s = 0.0
    while window.session.running:
        now_s, events = time.monotonic(), pygame.event.get()
        kinds = {event.type for event in events}
        if events:
            alert_until_s = now_s + _ALERT_S
        if kinds & {pygame.WINDOWSIZECHANGED, pygame.VIDEORESIZE}:
            window.draw_on(pygame.display.get_surface())
        if events or window.news.is_set() or now_s - stepped_s > METER_PERIOD_S:
            stepped_s, changed = now_s, window.step(events)
            if pygame.WINDOWEXPOSED in kinds:
                pygame.display.flip()
            elif changed:
                pygame.display.update(changed)
            time.sleep(max(now_s + _FRAME_S - time.monotonic(), 0))
        else:
            window.news.wait(_FRAME_S / 2 if now_s < alert_until_s else _IDLE_POLL_S)


def settle(window: Window) -> None:
    """Step the window until all that it has asked for is drawn."""
    deadline_s = time.monotonic() + _FIGURE_TIMEOUT_S
    while window.step([]) or window.session.busy:
        if time.monotonic() > deadline_s:
            address = window.session.server.address
            raise ServerUnavailableError(f"The server at {address} has stopped sending pictures.")
        if window.session.busy:
            window.news.wait(_IDLE_POLL_S)


def save_figures(server: Server, model: str, folder: Path) -> list[Path]:
    """Save pictures of the window on the paper's Figures 3, 4 and 5, and return their paths."""
    paths = [folder / f"figure-{figure}.png" for figure in FIGURES]
    surface = pygame.Surface(_FIGURE_SIZE, depth=32)
    for figure, path in zip(FIGURES, paths, strict=True):
        with closing(Window(server, model=model, figure=figure)) as window:
            window.draw_on(surface)
            settle(window)
        picture = Image.frombytes("RGB", _FIGURE_SIZE, pygame.image.tobytes(surface, "RGB"))
        with replacing(path) as partial:
            picture.save(partial, "PNG", compress_level=3)
    return paths


def _opening_size(scale: float | None) -> tuple[int, int]:
    """Return a size that leaves room on the desktop for its own bars."""
    desktop = pygame.display.get_desktop_sizes()[0]
    most = min(desktop[0] / DESIGN_SIZE[0], desktop[1] * 0.92 / DESIGN_SIZE[1])
    zoom = min(scale or max(most * 0.9, 1), most)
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
