"""Keeping the pictures that have been fitted to the screen."""

import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pygame

from eigenloom.client.window.drawing.pictures import in_threads, picture_surface
from eigenloom.client.window.state.choices import Mode
from eigenloom.client.window.widgets import Picture

_WORTH_A_THREAD = 40_000  # pixels on screen

_Fit = tuple[tuple[int, int], Mode, tuple[float, float]]  # a size, a mode and a pan


class Surfaces:
    """Holds a picture's last surface in each mode, for only as long as its pixels exist.

    So scrolling, or coming back to a mode or a view, resamples nothing, and a drag leaves nothing.
    """

    def __init__(self) -> None:
        self._kept: dict[int, dict[Mode, tuple[_Fit, pygame.Surface]]] = {}

    def of(self, picture: Picture) -> pygame.Surface | None:
        """Return a picture as it appears in its box, if its pixels have come."""
        if picture.pixels is None:
            return None
        # An array cannot be hashed, which rules out a WeakKeyDictionary.
        if picture.identity not in self._kept:
            self._kept[picture.identity] = {}
            weakref.finalize(picture.pixels, self._kept.pop, picture.identity, None)
        if (surface := self._find(picture)) is None:
            surface = picture_surface(picture.pixels, *_fit(picture))
            self._kept[picture.identity][picture.mode] = _fit(picture), surface
        return surface

    @contextmanager
    def making(self, pictures: Iterable[Picture]) -> Iterator[list[Picture]]:
        """Yield the large pictures that are missing. Other cores have made them by the end."""
        large = {each for each in pictures if each.box.width * each.box.height > _WORTH_A_THREAD}
        missing = [picture for picture in large if self._find(picture) is None]
        made = in_threads(self.of, missing)
        yield missing
        list(made)

    def _find(self, picture: Picture) -> pygame.Surface | None:
        kept = self._kept.get(picture.identity, {}).get(picture.mode)
        return kept[1] if kept and kept[0] == _fit(picture) else None


def _fit(picture: Picture) -> _Fit:
    return (picture.box.width, picture.box.height), picture.mode, picture.pan
