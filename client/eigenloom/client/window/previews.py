"""Small pictures of faces and eigenvectors, fetched when they are first wanted."""

import time
from collections import OrderedDict
from collections.abc import Callable, Sequence

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.client import Model
from eigenloom.client.window.worker import Worker

_KEPT = 512
_BATCH = 32
_RETRY_S = 2.0


class Previews:
    """One request is out at a time, so what has scrolled past is never asked for."""

    def __init__(self, fetch: Callable[[list[int], int], Pixels], wake: Callable[[], None]) -> None:
        self._fetch = fetch
        self._worker = Worker(wake, self._failed)
        self._pictures: OrderedDict[tuple[int, int], Pixels] = OrderedDict()
        self._retry_at_s = 0.0

    @property
    def busy(self) -> bool:
        return self._worker.pending > 0

    def update(self) -> None:
        self._worker.deliver()

    def get(self, numbers: Sequence[int], height: int, *, ask: bool = True) -> list[Pixels | None]:
        """Return the pictures that have arrived, and `ask` for the others."""
        missing = [n for n in numbers if (n, height) not in self._pictures][:_BATCH]
        if ask and missing and not self.busy and time.monotonic() >= self._retry_at_s:
            keys = [(n, height) for n in missing]
            self._worker.submit(
                lambda: self._fetch(missing, height),
                lambda stack: self._pictures.update(zip(keys, stack, strict=True)),
            )
        found = [self._pictures.get((n, height)) for n in numbers]
        while len(self._pictures) > _KEPT:
            self._pictures.popitem(last=False)
        return found

    def close(self) -> None:
        self._worker.close()

    def _failed(self, _: str) -> None:
        # The canvases and the status line already say what is wrong.
        self._retry_at_s = time.monotonic() + _RETRY_S


def face_previews(model: Model, wake: Callable[[], None]) -> Previews:
    def fetch(numbers: list[int], height: int) -> Pixels:
        return model.thumbnails(model.profiles(numbers), height=height)

    return Previews(fetch, wake)


def eigenvector_previews(model: Model, wake: Callable[[], None]) -> Previews:
    def fetch(numbers: list[int], height: int) -> Pixels:
        weights = np.stack([model.eigenvector(number) for number in numbers])
        return model.thumbnails(weights, height=height, tone="stretch")

    return Previews(fetch, wake)
