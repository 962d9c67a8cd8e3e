"""Drawing antialiased type and shapes."""

from bisect import bisect_right
from functools import lru_cache

import pygame

from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.theme import Align, Colour, Type
from eigenloom.client.graphics.typesetter import Typesetter

_OVERSAMPLING = 4  # SDL has no smooth shapes, so each is drawn large, shrunk once and kept
_TILE = 512, 64
_CAPITAL_HEIGHT = 0.727  # of Inter, as a share of its size

Points = tuple[tuple[float, float], ...]


class Pen:
    """Draws on a surface at a scale. Radii and type sizes are scaled; boxes are pixels.

    It keeps the type that it has set, also when it is given another surface or scale.
    """

    def __init__(self, surface: pygame.Surface, scale: float) -> None:
        self.surface = surface
        self.scale = scale
        self._typesetter = Typesetter()

    def px(self, length: float) -> int:
        return round(length * self.scale) or 1

    def width(self, text: str, type: Type) -> int:
        return round(self._typesetter.width(text, type.size * self.scale, type.bold))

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
        if (spare := room - self.width(text, type)) < 0:
            text = self.shortened(text, type, room)
            spare = room - self.width(text, type)
        x += spare if align == "right" else spare // 2 if align == "centre" else 0
        size = type.size * self.scale
        baseline = y + int((height + size * _CAPITAL_HEIGHT + 1) / 2)
        left = 0.0
        for picture, advance, ascent in self._typesetter.pieces(text, size, type.bold, colour):
            self.surface.blit(picture, (x + round(left), baseline - ascent))
            left += advance

    def fill(self, box: tuple[int, int, int, int], colour: Colour) -> None:
        # Surface.fill writes past the processor's cache, and is slow for all but whole rows.
        if box[2] > 0 and box[3] > 0:
            x, y, width, height = self.surface.get_clip().clip(box)
            tile, right, bottom = _tile(colour), x + width, y + height
            for top in range(y, bottom, _TILE[1]):
                for left in range(x, right, _TILE[0]):
                    self.surface.blit(tile, (left, top), (0, 0, right - left, bottom - top))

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


@lru_cache(maxsize=64)
def _tile(colour: Colour) -> pygame.Surface:
    tile = pygame.Surface(_TILE, depth=32)
    tile.fill(colour)
    return tile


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
