"""Running the window: on the desktop until it is closed, or off screen to take its picture."""

import time
from contextlib import closing
from pathlib import Path

import pygame
from PIL import Image

from eigenloom.client import Server
from eigenloom.client.window.desktop import open_screen, system_scale
from eigenloom.client.window.layout import SMALLEST_SCALE
from eigenloom.client.window.remote.figures import FIGURES
from eigenloom.client.window.remote.meter import METER_PERIOD_S
from eigenloom.client.window.window import Window
from eigenloom.errors import InvalidInputError, ServerUnavailableError
from eigenloom.formats.files import replacing

_LARGEST_SCALE = 4
_SIZES = (640, 360), (9999, 9999)
_FRAME_S = 1 / 120
_IDLE_POLL_S = 1 / 20
_ALERT_S = 2.0  # after input, for how long more of it is looked for every frame
_FIGURE_SIZE = (1920, 1080)
_FIGURE_TIMEOUT_S = 60.0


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
    if size and not all(
        least <= side <= most for side, least, most in zip(size, *_SIZES, strict=True)
    ):
        asked, least, most = ("{}x{}".format(*each) for each in (size, *_SIZES))
        raise InvalidInputError(f"A window of {asked} is out of range: give {least} to {most}.")
    window = Window(server, model=model, figure=figure or 3, scale=scale, folder=folder)
    with closing(window):
        try:
            window.draw_on(open_screen(size, scale), system_scale())
            _run(window)
        finally:
            pygame.display.quit()


def _run(window: Window) -> None:
    """Step the window whenever something happens, until it is closed.

    pygame.event.wait looks for input every millisecond, so sleeping here costs less.
    """
    stepped_s = alert_until_s = 0.0
    while window.controller.running:
        # On Windows before Python 3.13, time.monotonic moves in steps as long as two frames.
        now_s, events = time.perf_counter(), pygame.event.get()
        kinds = {event.type for event in events}
        if events:
            alert_until_s = now_s + _ALERT_S
        if kinds & {pygame.WINDOWSIZECHANGED, pygame.VIDEORESIZE}:
            window.draw_on(pygame.display.get_surface(), system_scale())
        if events or window.news.is_set() or now_s - stepped_s > METER_PERIOD_S:
            stepped_s, changed = now_s, window.step(events)
            if pygame.WINDOWEXPOSED in kinds:
                pygame.display.flip()
            elif changed:
                pygame.display.update(changed)
            if events and (box := window.typing_box):
                pygame.key.set_text_input_rect(pygame.Rect(box))
            time.sleep(max(now_s + _FRAME_S - time.perf_counter(), 0))
        else:
            window.news.wait(_FRAME_S / 2 if now_s < alert_until_s else _IDLE_POLL_S)


def settle(window: Window) -> None:
    """Step the window until all that it has asked for is drawn."""
    deadline_s = time.monotonic() + _FIGURE_TIMEOUT_S
    while window.step([]) or window.controller.busy:
        if time.monotonic() > deadline_s:
            address = window.controller.server.address
            raise ServerUnavailableError(f"The server at {address} has stopped sending pictures.")
        if window.controller.busy:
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
