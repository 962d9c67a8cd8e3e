"""Lines of type as pictures. Each is set large, shrunk once and kept."""

import math
import re
from functools import cache, lru_cache
from typing import NamedTuple

import pygame

from eigenloom.client.graphics.theme import Colour
from eigenloom.client.graphics.typefaces import runs

# SDL puts each glyph on a whole pixel, which spaces small type unevenly. All the usual sizes
# come from this one, so a font's glyphs are loaded once, however a window is resized.
_LARGE_SIZE = 40
# A panel shows a hundred numbers that all change at once, so they are made of single figures.
_NUMBER = re.compile(r"[\d.+−]{2,}")


class Piece(NamedTuple):
    picture: pygame.Surface
    advance: float  # how far on the next piece starts
    ascent: int  # its height above the baseline


class Typesetter:
    """Sizes are in pixels. It serves one thread, for as long as pygame's fonts are open."""

    def __init__(self) -> None:
        pygame.font.init()
        self.width = lru_cache(maxsize=4096)(self._width)
        self.pieces = lru_cache(maxsize=2048)(self._pieces)
        self._runs = lru_cache(maxsize=4096)(self._measure)
        self._font = cache(pygame.font.Font)

    def _width(self, text: str, size: float, bold: bool) -> float:
        if _NUMBER.fullmatch(text):
            return sum(self.width(figure, size, bold) for figure in text)
        large = _large(size)
        return sum(width for *_, width in self._runs(text, large, bold)) * size / large

    def _pieces(self, text: str, size: float, bold: bool, colour: Colour) -> list[Piece]:
        """Return the pictures that make a line, from left to right."""
        if _NUMBER.fullmatch(text):
            return [piece for figure in text for piece in self.pieces(figure, size, bold, colour)]
        large, pieces = _large(size), []
        zoom = size / large
        for font, run, width in self._runs(text, large, bold):
            glyphs, above = font.render(run, True, colour), font.get_ascent()
            # Blank rows are cut off, to put the baseline between two rows of pixels.
            ascent, descent = int(above * zoom), int((glyphs.get_height() - above) * zoom)
            top, bottom = above - round(ascent / zoom), above + round(descent / zoom)
            part = glyphs.subsurface(0, top, glyphs.get_width(), bottom - top)
            small = pygame.transform.smoothscale(part, (round(width * zoom) or 1, ascent + descent))
            pieces.append(Piece(small, width * zoom, ascent))
        return pieces

    def _measure(self, text: str, size: int, bold: bool) -> list[tuple[pygame.font.Font, str, int]]:
        """Return each run that takes any room, with its font and its width."""
        fonts = ((self._font(file, size), run) for file, run in runs(text, bold=bold))
        return [(font, run, width) for font, run in fonts if (width := font.size(run)[0])]


def _large(size: float) -> int:
    """Return the size to set type in: at least twice the size that is wanted."""
    return _LARGE_SIZE * math.ceil(2 * size / _LARGE_SIZE)
