"""A person at the screen, as an observer."""

import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pygame

from eigenloom.arrays import Floats
from eigenloom.client.experiments.studies.materials import Materials
from eigenloom.client.experiments.studies.observers import Observer
from eigenloom.client.experiments.studies.pictures import Shown, Studio
from eigenloom.client.experiments.studies.screen.display import Display, StoppedError
from eigenloom.client.experiments.studies.screen.layout import lay_out
from eigenloom.client.experiments.studies.screen.pages import Pages, background_of, surface_of
from eigenloom.client.experiments.studies.screen.responses import choice_of, hint
from eigenloom.client.experiments.studies.study import Study
from eigenloom.client.experiments.studies.trials import Answer, Trial
from eigenloom.errors import InvalidInputError, ServerUnavailableError

_GO_ON = "Press the space bar to go on. Escape stops the study."
_PATIENCE_S = 5.0  # before the participant is told that the server is away
_ENTERS = (pygame.K_RETURN, pygame.K_KP_ENTER)
_SHIFTS = (pygame.K_LSHIFT, pygame.K_RSHIFT)


class Person(Observer):
    def __init__(
        self, studio: Studio, study: Study, materials: Materials, *, windowed: bool
    ) -> None:
        procedure, (height, width) = study.procedure, studio.model.shape[:2]
        self._display = Display(background_of(study), windowed=windowed)
        try:
            self._layout = lay_out(
                self._display.surface.get_size(),
                study.finish.size or (width, height),
                procedure.faces_shown,
                len(procedure.buttons),
                exact=study.finish.size is not None,
            )
        except InvalidInputError:
            self.close()
            raise
        super().__init__(studio.sized(self._layout.faces[0][2:]), procedure, "person")
        self._study, self._materials = study, materials
        self._answered_s: float | None = None  # None until this sitting's first trial
        self._shift = False

    def begin(self) -> dict[str, Any]:
        self._display.calibrate()
        self._pages = Pages(self._display.surface, self._layout, self._study)
        return self._display.facts() | {"face_size": self.studio.finish.size}

    def answers(self, trials: Sequence[Trial]) -> Iterator[Answer]:
        with suppress(StoppedError):
            yield from map(self._answer, trials)

    def end(self) -> None:
        with suppress(StoppedError):
            self._tell("That was the last trial. Thank you.", "Press the space bar to close.")

    def close(self) -> None:
        self._display.close()

    def _answer(self, trial: Trial) -> Answer:
        self._pause_before(trial.number)
        faces, achieved = self._fetch(trial.weights)
        answer = replace(self._present(faces), achieved=achieved)
        if not answer.final:
            return answer
        # Shift is easily held by habit, and the end cannot be undone.
        foot = "Press Enter to finish with it, or the space bar to go on searching."
        key = self._tell("Is this the very face?", foot, faces[answer.choice - 1], _ENTERS)
        return replace(answer, final=key in _ENTERS)

    def _pause_before(self, number: int) -> None:
        study, done = self._study, number - 1
        so_far = f"You have done {done} of {self.procedure.length(self._materials)} trials."
        if self._answered_s is None:
            instructions = study.instructions or study.question or self.procedure.task
            paragraphs = [instructions, hint(self.procedure), *([so_far] if done else [])]
            self._tell("\n\n".join(paragraphs))
            for caption, weights in self.procedure.introductions(self._materials, done):
                (face,), _ = self._fetch(weights[None])
                self._tell(caption, face=face)
        elif study.timing.rest_every and not done % study.timing.rest_every:
            self._tell(f"Take a rest.\n\n{so_far}")

    def _fetch(self, weights: Floats) -> tuple[list[pygame.Surface], dict[str, Any]]:
        """Return pictures ready to show, and their measures, however long the server is away."""
        display, away = self._display, False
        news_s = display.now() + _PATIENCE_S
        fetching = _in_background(self.studio, weights)
        while not fetching.done() or isinstance(fetching.exception(), ServerUnavailableError):
            display.events()
            if display.now() > news_s:
                away, news_s = True, display.now() + 0.5
                text = "The server is not answering. Your answers so far are saved.\n\nWaiting…"
                self._pages.message(text, "Escape stops the study.")
                display.flip()
                if fetching.done() and fetching.exception():
                    fetching = _in_background(self.studio, weights)
            time.sleep(0.002)
        pictures, achieved = fetching.result()
        faces = list(map(surface_of, pictures))
        if away:
            self._tell("The server is back.")
        return faces, achieved

    def _tell(
        self,
        text: str,
        foot: str = _GO_ON,
        face: pygame.Surface | None = None,
        keys: tuple[int, ...] = (),
    ) -> int:
        """Show a page until the space bar or one of `keys` is pressed, and return which."""
        self._pages.message(text, foot, face)
        self._display.events()
        self._display.flip()
        pressed = (event.key for event, _ in self._display.watch() if event.type == pygame.KEYDOWN)
        key: int = next(key for key in pressed if key in (pygame.K_SPACE, *keys))
        self._pages.blank()
        self._answered_s = self._display.flip()
        return key

    def _present(self, faces: list[pygame.Surface]) -> Answer:
        """Run one trial. Nothing in here touches the network or the disk."""
        display, pages, timing = self._display, self._pages, self._study.timing
        display.hold((self._answered_s or 0) + timing.gap_ms / 1e3)
        fixation_s = None
        if timing.fixation_ms:
            pages.fixation()
            fixation_s = display.flip()
            display.hold(fixation_s + timing.fixation_ms / 1e3)
        pages.faces(faces)
        onset_s = display.flip()
        display.events()  # whatever was pressed before the faces came is no answer to them
        self._shift = bool(pygame.key.get_mods() & pygame.KMOD_SHIFT)
        until_s = None if timing.exposure_ms is None else onset_s + timing.exposure_ms / 1e3
        response = self._response(display.watch(until_s))
        pages.blank()
        offset_s = self._answered_s = display.flip()
        while response is None:
            response = self._response(display.watch())
            self._answered_s = display.now()
        choice, device, response_s = response
        times = {"fixation": fixation_s, "onset": onset_s, "offset": offset_s}
        return Answer(
            choice,
            self._shift and self.procedure.can_end_early,
            {
                "rt_ms": round((response_s - onset_s) * 1e3, 2),
                "exposure_ms": round((offset_s - onset_s) * 1e3, 2),
                **{f"{flip}_s": at and round(at, 5) for flip, at in times.items()},
                "synchronised": display.refresh.synchronised,
                "device": device,
            },
        )

    def _response(
        self, events: Iterator[tuple[pygame.event.Event, float]]
    ) -> tuple[int, str, float] | None:
        targets = self._layout.buttons or self._layout.faces
        for event, time_s in events:
            # pygame.key.get_mods() is ahead of events that waited in the queue.
            if event.type in (pygame.KEYDOWN, pygame.KEYUP) and event.key in _SHIFTS:
                self._shift = event.type == pygame.KEYDOWN
            if choice := choice_of(event, self.procedure, targets):
                return choice, "key" if event.type == pygame.KEYDOWN else "mouse", time_s
        return None


def _in_background(studio: Studio, weights: Floats) -> Future[Shown]:
    """Fetch on a thread, so that Escape works even while a server hangs."""
    future: Future[Shown] = Future()

    def fetch() -> None:
        try:
            future.set_result(studio.shown(weights))
        except Exception as error:
            future.set_exception(error)

    # An executor's thread would keep the program from ending.
    threading.Thread(target=fetch, daemon=True).start()
    return future
