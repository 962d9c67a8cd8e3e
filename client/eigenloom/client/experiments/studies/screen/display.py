"""The screen as an instrument: timed flips, and timed input."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pygame

from eigenloom.client.experiments.studies.screen.panel import Panel
from eigenloom.client.experiments.studies.screen.refresh import measure_refresh

_POLL_S = 0.0005


class StoppedError(Exception):
    """Escape was pressed, or the window was closed."""


class Display:
    """Times are in seconds since it opened."""

    def __init__(self, background: pygame.Color, *, windowed: bool) -> None:
        self._opened_s = time.perf_counter()
        self._flipped_s = 0.0
        self._background, self._windowed = background, windowed
        self._panel = Panel(background, windowed=windowed, vsync=True)
        self.surface = pygame.Surface(self._panel.size, depth=32)

    def calibrate(self) -> None:
        """Measure `refresh`, which takes about a second, and get ready for input."""
        self.refresh = measure_refresh(self._flip_awake, time.sleep)
        if self.refresh.synchronised is False:
            # Waiting for a timer would only make each flip late.
            self._panel.close()
            self._panel = Panel(self._background, windowed=self._windowed, vsync=False)
        pygame.key.set_repeat()
        pygame.key.stop_text_input()  # an input method would take the keys
        pygame.display.set_allow_screensaver(False)

    def close(self) -> None:
        self._panel.close()
        pygame.display.quit()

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
        """Show what is drawn on `surface`, and return when that was done."""
        self._panel.load(self.surface)
        return self._flip_again()

    def events(self) -> list[pygame.event.Event]:
        events = pygame.event.get()
        for event in events:
            if event.type == pygame.QUIT or (
                event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            ):
                raise StoppedError
            if event.type == pygame.MOUSEBUTTONDOWN:
                event.pos = self._panel.pixel_at(event.pos)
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
                self._flip_again()
            else:
                time.sleep(_POLL_S)

    def hold(self, until_s: float) -> None:
        for _ in self.watch(until_s):
            pass

    def _flip_awake(self) -> float:
        pygame.event.pump()
        return self._flip_again()

    def _flip_again(self) -> float:
        self._panel.present()
        self._flipped_s = self.now()
        return self._flipped_s
