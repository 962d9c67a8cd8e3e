"""Antialiased type and shapes. Each is drawn large, shrunk once and kept."""

import math
from bisect import bisect_right
from functools import cache, lru_cache

import pygame

from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.theme import Align, Colour, Type
from eigenloom.client.graphics.typefaces import runs

# SDL puts each glyph on a whole pixel, which spaces small type unevenly, and it has no smooth
# shapes at all.
_OVERSAMPLING = 4
_EVEN_SIZE = 36  # pixels: type as large as this is spaced evenly enough
_CAPITAL_HEIGHT = 0.727  # of Inter, as a share of its size

Points = tuple[tuple[float, float], ...]


class Pen:
    """Draws on one surface at one scale. Radii and type sizes are scaled; boxes are pixels."""

    def __init__(self, surface: pygame.Surface, scale: float) -> None:
        pygame.font.init()
        self.surface = surface
        self.scale = scale
        self._font = cache(pygame.font.Font)
        self._width = lru_cache(maxsize=4096)(self._measure)
        self._line = lru_cache(maxsize=2048)(self._render_line)

    def px(self, length: float) -> int:
        return max(round(length * self.scale), 1)

    def width(self, text: str, type: Type) -> int:
        return self._width(text, type)

    def shortened(self, text: str, type: Type, width: int, *, keep_end: bool = False) -> str:
        """Return `text`, with an ellipsis at its end or in its middle if it is too wide."""
        if self.width(text, type) <= width:
            return text
        kept = self._fitting(text[::-1], type, width // 2) if keep_end else 0
        end = "…" + text[len(text) - kept :].lstrip()
        return text[: self._fitting(text, type, width - self.width(end, type))].rstrip() + end

    def wrapped(self, text: str, type: Type, width: int) -> list[str]:
        lines = []
        text = " ".join(text.split())
        while text:
            end = max(self._fitting(text, type, width), 1)
            if end < len(text) and " " in text[: end + 1]:
                end = text.rindex(" ", 0, end + 1)
            lines.append(text[:end])
            text = text[end:].lstrip()
        return lines

    def text(self, box: Box, text: str, colour: Colour, type: Type, align: Align = "left") -> None:
        """Write one line, with its capitals centred between the top and bottom of `box`."""
        text = self.shortened(text, type, box.width)
        spare = box.width - self.width(text, type)
        x = box.x + {"left": 0, "centre": spare // 2, "right": spare}[align]
        baseline = box.y + int((box.height + type.size * self.scale * _CAPITAL_HEIGHT + 1) / 2)
        for glyphs, ascent in self._line(text, colour, type):
            self.surface.blit(glyphs, (x, baseline - ascent))
            x += glyphs.get_width()

    def plate(
        self, box: Box, colour: Colour, radius: float = 0, border: Colour | None = None
    ) -> None:
        if border:
            self.plate(box, border, radius)
            box, radius = box.inset(self.px(1), self.px(1)), max(radius - 1, 0)
        corner = min(round(radius * self.scale), box.width // 2, box.height // 2)
        # Surface.fill moves a rectangle that starts off the surface, where draw.rect cuts it.
        edge = box.inset(corner, 0)._replace(height=corner)
        for part in (edge, box.inset(0, corner), edge._replace(y=box.bottom - corner)):
            if part.width > 0 and part.height > 0:
                self.surface.fill(colour, self.surface.get_clip().clip(part))
        if corner > 0:
            corners = disc(2 * corner, colour)
            for x, left in ((box.x, 0), (box.right - corner, corner)):
                for y, top in ((box.y, 0), (box.bottom - corner, corner)):
                    self.surface.blit(corners, (x, y), (left, top, corner, corner))

    def disc(self, centre: tuple[int, int], radius: float, colour: Colour) -> None:
        reach = self.px(radius)
        self.surface.blit(disc(2 * reach, colour), (centre[0] - reach, centre[1] - reach))

    def stroke(self, box: Box, points: Points, colour: Colour) -> None:
        """Draw a line through points that are given as shares of a square `box`."""
        self.surface.blit(_stroke(box.width, points, colour), box[:2])

    def _fitting(self, text: str, type: Type, width: int) -> int:
        ends = range(1, min(len(text), max(width, 0)) + 1)
        return bisect_right(ends, width, key=lambda end: self.width(text[:end], type))

    def _fineness(self, type: Type) -> int:
        """Return how many times too large to draw type."""
        return min(max(math.ceil(_EVEN_SIZE / self.px(type.size)), 2), _OVERSAMPLING)

    def _runs(self, text: str, type: Type) -> list[tuple[pygame.font.Font, str]]:
        size = self.px(type.size * self._fineness(type))
        return [(self._font(file, size), run) for file, run in runs(text, bold=type.bold)]

    def _measure(self, text: str, type: Type) -> int:
        fine = self._fineness(type)
        return sum(math.ceil(font.size(run)[0] / fine) for font, run in self._runs(text, type))

    def _render_line(
        self, text: str, colour: Colour, type: Type
    ) -> list[tuple[pygame.Surface, int]]:
        """Return a picture of each run of the text, and its height above the baseline."""
        fine, line = self._fineness(type), []
        for font, run in self._runs(text, type):
            # The space leaves room to round the width up. The blank rows that are cut from the
            # top put the baseline between two rows of pixels.
            glyphs, (ascent, cut) = (
                font.render(run + " ", True, colour),
                divmod(font.get_ascent(), fine),
            )
            width, height = max(self.width(run, type), 1), (glyphs.get_height() - cut) // fine
            large = glyphs.subsurface(glyphs.get_rect().clip(0, cut, width * fine, height * fine))
            line.append((pygame.transform.smoothscale(large, (width, height)), ascent))
        return line


def _clear(side: int, colour: Colour) -> pygame.Surface:
    """Return an oversampled, transparent square. Its colour keeps edges from going dark."""
    large = pygame.Surface((side * _OVERSAMPLING, side * _OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*colour, 0))
    return large


@lru_cache(maxsize=1024)
def disc(side: int, colour: Colour) -> pygame.Surface:
    large = _clear(side, colour)
    pygame.draw.circle(large, colour, large.get_rect().center, large.get_width() / 2)
    return pygame.transform.smoothscale(large, (side, side))


@lru_cache(maxsize=64)
def _stroke(side: int, points: Points, colour: Colour) -> pygame.Surface:
    large = _clear(side, colour)
    reach = large.get_width()
    path = [(x * reach, y * reach) for x, y in points]
    pygame.draw.lines(large, colour, False, path, round(reach * 0.16))
    return pygame.transform.smoothscale(large, (side, side))
