"""Small pictures of faces, eigenvectors and lines, fetched when they are first wanted."""

import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.client import Model
from eigenloom.client.window.remote.profiles import Profiles
from eigenloom.client.window.remote.worker import RETRY_S, Worker
from eigenloom.client.window.state.sliders import LineSlider

_KEPT = 512
_BATCH = 64

Subject = TypeVar("Subject", bound=Hashable)


class Previews(Generic[Subject]):
    """One request is out at a time, so what has scrolled past is never asked for."""

    def __init__(
        self, fetch: Callable[[list[Subject], int], Pixels], wake: Callable[[], None]
    ) -> None:
        self.worker = Worker(wake, self._failed)
        self._fetch = fetch
        self._pictures: OrderedDict[Subject, Pixels] = OrderedDict()
        self._heights: dict[Subject, int] = {}  # as asked for: a small model's come smaller
        self._retry_at_s = 0.0

    def get(self, subjects: Sequence[Subject], height: int) -> list[Pixels | None]:
        """Return the pictures that have arrived, and ask for those missing or too small."""
        wanted = [each for each in subjects if self._heights.get(each, 0) < height][:_BATCH]
        if wanted and not self.worker.pending and time.monotonic() >= self._retry_at_s:
            self.worker.submit(
                lambda: self._fetch(wanted, height), partial(self._keep, wanted, height)
            )
        return [self._pictures.get(each) for each in subjects]

    def _keep(self, subjects: list[Subject], height: int, stack: Pixels) -> None:
        for subject, picture in zip(subjects, stack, strict=True):
            self._pictures[subject], self._heights[subject] = picture, height
        while len(self._pictures) > _KEPT:
            del self._heights[self._pictures.popitem(last=False)[0]]

    def _failed(self, _: str) -> None:
        # The canvases and the status line already say what is wrong.
        self._retry_at_s = time.monotonic() + RETRY_S


def face_previews(model: Model, profiles: Profiles, wake: Callable[[], None]) -> Previews[int]:
    def fetch(numbers: list[int], height: int) -> Pixels:
        return model.thumbnails(profiles.fetch(numbers), height=height)

    return Previews(fetch, wake)


def eigenvector_previews(model: Model, wake: Callable[[], None]) -> Previews[int]:
    def fetch(numbers: list[int], height: int) -> Pixels:
        weights = np.stack([model.eigenvector(number) for number in numbers])
        return model.thumbnails(weights, height=height, tone="stretch")

    return Previews(fetch, wake)


def line_previews(model: Model, wake: Callable[[], None]) -> Previews[tuple[LineSlider, float]]:
    def fetch(places: list[tuple[LineSlider, float]], height: int) -> Pixels:
        return model.thumbnails([line.at(sd) for line, sd in places], height=height)

    return Previews(fetch, wake)
