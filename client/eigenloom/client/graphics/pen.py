"""Antialiased type and shapes. Each is drawn large, shrunk once and kept."""

import math
from bisect import bisect_right
from functools import cache, lru_cache
from typing import NamedTuple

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


class _Line(NamedTuple):
    """A line of text, measured. Its fonts are `fineness` times too large."""

    width: int
    fineness: int
    runs: list[tuple[pygame.font.Font, str, int]]  # each with its width


class Pen:
    """Draws on one surface at one scale. Radii and type sizes are scaled; boxes are pixels."""

    def __init__(self, surface: pygame.Surface, scale: float) -> None:
        pygame.font.init()
        self.surface = surface
        self.scale = scale
        self._font = cache(pygame.font.Font)
        self._line = lru_cache(maxsize=4096)(self._measure)
        self._glyphs = lru_cache(maxsize=2048)(self._render)

    def px(self, length: float) -> int:
        return round(length * self.scale) or 1

    def width(self, text: str, type: Type) -> int:
        return self._line(text, type).width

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
        x, y, room, height = box
        if (spare := room - self._line(text, type).width) < 0:
            text = self.shortened(text, type, room)
            spare = room - self.width(text, type)
        x += spare if align == "right" else spare // 2 if align == "centre" else 0
        baseline = y + int((height + type.size * self.scale * _CAPITAL_HEIGHT + 1) / 2)
        for glyphs, left, ascent in self._glyphs(text, colour, type):
            self.surface.blit(glyphs, (x + left, baseline - ascent))

    def fill(self, box: tuple[int, int, int, int], colour: Colour) -> None:
        # Surface.fill moves a rectangle that starts off the surface, so it is cut first.
        if box[2] > 0 and box[3] > 0:
            self.surface.fill(colour, self.surface.get_clip().clip(box))

    def plate(
        self,
        box: Box,
        colour: Colour,
        radius: float = 0,
        border: Colour | None = None,
        *,
        hollow: bool = False,
    ) -> None:
        """Draw a rounded box or, if it is `hollow`, a rim one line deeper than its corners."""
        if border:
            self.plate(box, border, radius, hollow=True)
            box, radius = box.inset(self.px(1), self.px(1)), max(radius - 1, 0)
        x, y, width, height = box
        corner = max(min(round(radius * self.scale), width // 2, height // 2), 0)
        rim = corner + self.px(1)
        if hollow and 2 * rim < min(width, height):
            for left in (x, x + width - rim):
                self.fill((left, y + corner, rim, height - 2 * corner), colour)
        else:
            rim = corner
            self.fill((x, y + corner, width, height - 2 * corner), colour)
        for top in (y, y + height - rim):
            self.fill((x + corner, top, width - 2 * corner, rim), colour)
        if corner:
            corners = disc(2 * corner, colour)
            for left, across in ((x, 0), (x + width - corner, corner)):
                for top, down in ((y, 0), (y + height - corner, corner)):
                    self.surface.blit(corners, (left, top), (across, down, corner, corner))

    def disc(self, centre: tuple[int, int], radius: float, colour: Colour) -> None:
        reach = self.px(radius)
        self.surface.blit(disc(2 * reach, colour), (centre[0] - reach, centre[1] - reach))

    def stroke(self, box: Box, points: Points, colour: Colour) -> None:
        """Draw a line through points that are given as shares of a square `box`."""
        self.surface.blit(_stroke(box.width, points, colour), box[:2])

    def _fitting(self, text: str, type: Type, width: int) -> int:
        """Return how many of the first characters fit."""
        ends = range(1, min(len(text), max(width, 0)) + 1)
        if self.width(text[: len(ends)], type) <= width:
            return len(ends)
        return bisect_right(ends, width, key=lambda end: self.width(text[:end], type))

    def _measure(self, text: str, type: Type) -> _Line:
        fine = min(max(math.ceil(_EVEN_SIZE / self.px(type.size)), 2), _OVERSAMPLING)
        size, whole, measured = self.px(type.size * fine), 0, []
        for file, run in runs(text, bold=type.bold):
            font = self._font(file, size)
            width = math.ceil(font.size(run)[0] / fine)
            measured.append((font, run, width))
            whole += width
        return _Line(whole, fine, measured)

    def _render(
        self, text: str, colour: Colour, type: Type
    ) -> list[tuple[pygame.Surface, int, int]]:
        """Return a picture of each run, with its left edge and its height above the baseline."""
        (_, fine, measured), left, pictures = self._line(text, type), 0, []
        for font, run, width in measured:
            # The space leaves room to round the width up. The blank rows that are cut from the
            # top put the baseline between two rows of pixels.
            glyphs = font.render(run + " ", True, colour)
            ascent, cut = divmod(font.get_ascent(), fine)
            size = width or 1, (glyphs.get_height() - cut) // fine
            part = glyphs.get_rect().clip(0, cut, size[0] * fine, size[1] * fine)
            small = pygame.transform.smoothscale(glyphs.subsurface(part), size)
            pictures.append((small, left, ascent))
            left += size[0]
        return pictures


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
