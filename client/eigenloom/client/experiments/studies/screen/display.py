"""The screen as an instrument: timed flips, and timed input."""

import os
import time
import warnings
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pygame

from eigenloom.client.experiments.studies.screen.refresh import measure_refresh
from eigenloom.client.window import has_display
from eigenloom.errors import EigenloomError

_POLL_S = 0.0005
_WINDOW_SHARE = 0.85


class StoppedError(Exception):
    """Escape was pressed, or the window was closed."""


def screen_size(*, windowed: bool) -> tuple[int, int]:
    if not has_display():
        raise EigenloomError("There is no display to run a study on. --simulate needs none.")
    width, height = pygame.display.get_desktop_sizes()[0]
    share = _WINDOW_SHARE if windowed else 1
    return round(width * share), round(height * share)


class Display:
    """Times are in seconds since it opened."""

    def __init__(self, size: tuple[int, int], background: pygame.Color, *, windowed: bool) -> None:
        self._opened_s = time.perf_counter()
        self._flipped_s = 0.0
        self._windowed = windowed
        flags = 0 if windowed else pygame.FULLSCREEN
        pygame.display.set_caption("Eigenloom study")
        try:
            # pygame synchronises only a SCALED display. At this size its scale is 1.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "no fast renderer")  # `refresh` will say so
                self.surface = pygame.display.set_mode(size, flags | pygame.SCALED, vsync=1)
        except pygame.error:
            self.surface = pygame.display.set_mode(size, flags)
        self.surface.fill(background)
        self.refresh = measure_refresh(self._flip_awake, time.sleep)
        if self.refresh.synchronised is False:
            # Waiting for a timer would only make each flip late, and so would going through
            # OpenGL on an X server that has to imitate it.
            if pygame.display.get_driver() == "x11":
                os.environ.setdefault("SDL_FRAMEBUFFER_ACCELERATION", "0")
            self.surface = pygame.display.set_mode(size, flags)
        pygame.key.set_repeat()
        pygame.key.stop_text_input()  # an input method would take the keys
        pygame.display.set_allow_screensaver(False)

    def facts(self) -> dict[str, Any]:
        return {
            **asdict(self.refresh),
            "size": self.surface.get_size(),
            "full_screen": not self._windowed,
            "driver": pygame.display.get_driver(),
            "pygame": pygame.version.ver,
        }

    def now(self) -> float:
        return time.perf_counter() - self._opened_s

    def flip(self) -> float:
        pygame.display.flip()
        self._flipped_s = self.now()
        return self._flipped_s

    def events(self) -> list[pygame.event.Event]:
        events = pygame.event.get()
        for event in events:
            if event.type == pygame.QUIT or (
                event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            ):
                raise StoppedError
            if event.type in (pygame.KEYDOWN, pygame.MOUSEMOTION):
                pygame.mouse.set_visible(event.type == pygame.MOUSEMOTION)  # not over a face
        return events

    def watch(self, until_s: float | None = None) -> Iterator[tuple[pygame.event.Event, float]]:
        """Yield each event and its time, and end so that the next flip falls nearest `until_s`."""
        # A flip waits for the refresh only while the driver's queue of frames is kept full.
        framed = until_s is not None and self.refresh.synchronised is not False
        lead_s = 1.5 * self.refresh.period_ms / 1e3 if framed else 0
        while True:
            events, now_s = self.events(), self.now()
            yield from ((event, now_s) for event in events)
            if until_s is not None and (self._flipped_s if framed else now_s) + lead_s >= until_s:
                return
            if framed or any(event.type == pygame.WINDOWEXPOSED for event in events):
                self.flip()
            else:
                time.sleep(_POLL_S)

    def hold(self, until_s: float) -> None:
        for _ in self.watch(until_s):
            pass

    def _flip_awake(self) -> float:
        pygame.event.pump()
        return self.flip()
