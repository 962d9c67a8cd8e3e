"""Antialiased type and shapes. Each is drawn large, shrunk once and kept."""

from bisect import bisect_right
from functools import lru_cache
from pathlib import Path

import pygame

from eigenloom.client.window.layout import Box
from eigenloom.client.window.theme import Align, Colour, Type

# SDL puts each glyph on a whole pixel, which spaces small type unevenly, and it has no smooth
# shapes at all.
_OVERSAMPLING = 4
_CAPITAL_HEIGHT = 0.727  # of Inter, as a share of its size
_FONTS = Path(__file__).with_name("fonts")

Points = tuple[tuple[float, float], ...]


class Pen:
    """Draws on one surface at one scale. Radii and type sizes are scaled; boxes are pixels."""

    def __init__(self, surface: pygame.Surface, scale: float) -> None:
        pygame.font.init()
        self.surface = surface
        self.scale = scale
        self._fonts: dict[Type, pygame.font.Font] = {}
        self._line = lru_cache(maxsize=2048)(self._render_line)

    def px(self, length: float) -> int:
        return max(round(length * self.scale), 1)

    def width(self, text: str, type: Type) -> int:
        return -(-self._font(type).size(_printable(text))[0] // _OVERSAMPLING)

    def shortened(self, text: str, type: Type, width: int) -> str:
        """Return `text`, ending in an ellipsis if it is wider than `width`."""
        if self.width(text, type) <= width:
            return text
        return text[: self._fitting(text, type, width - self.width("…", type))].rstrip() + "…"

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
        if not text:
            return
        line, ascent = self._line(text, colour, type, box.width)
        spare = box.width - line.get_width()
        x = box.x + {"left": 0, "centre": spare // 2, "right": spare}[align]
        baseline = box.y + int((box.height + type.size * self.scale * _CAPITAL_HEIGHT + 1) / 2)
        self.surface.blit(line, (x, baseline - ascent))

    def plate(
        self, box: Box, colour: Colour, radius: float = 0, border: Colour | None = None
    ) -> None:
        if border:
            self.plate(box, border, radius)
            box, radius = box.inset(self.px(1), self.px(1)), max(radius - 1, 0)
        corner = min(round(radius * self.scale), box.width // 2, box.height // 2)
        # Surface.fill moves a rectangle that starts off the surface, where draw.rect cuts it.
        for part in (box.inset(corner, 0), box.inset(0, corner)):
            if part.width > 0 and part.height > 0:
                self.surface.fill(colour, self.surface.get_clip().clip(part))
        if corner > 0:
            disc = _disc(2 * corner, colour)
            for x, left in ((box.x, 0), (box.right - corner, corner)):
                for y, top in ((box.y, 0), (box.bottom - corner, corner)):
                    self.surface.blit(disc, (x, y), (left, top, corner, corner))

    def disc(self, centre: tuple[int, int], radius: float, colour: Colour) -> None:
        reach = self.px(radius)
        self.surface.blit(_disc(2 * reach, colour), (centre[0] - reach, centre[1] - reach))

    def stroke(self, box: Box, points: Points, colour: Colour) -> None:
        """Draw a line through points that are given as shares of a square `box`."""
        self.surface.blit(_stroke(box.width, points, colour), box[:2])

    def _fitting(self, text: str, type: Type, width: int) -> int:
        ends = range(1, min(len(text), max(width, 0)) + 1)
        return bisect_right(ends, width, key=lambda end: self.width(text[:end], type))

    def _font(self, type: Type) -> pygame.font.Font:
        if type not in self._fonts:
            path = _FONTS / f"Inter-{'SemiBold' if type.bold else 'Regular'}.otf"
            self._fonts[type] = pygame.font.Font(path, self.px(type.size * _OVERSAMPLING))
        return self._fonts[type]

    def _render_line(
        self, text: str, colour: Colour, type: Type, width: int
    ) -> tuple[pygame.Surface, int]:
        font = self._font(type)
        # The space keeps a line of nothing but combining marks from having no width.
        glyphs = font.render(_printable(self.shortened(text, type, width)) + " ", True, colour)
        drop = -font.get_ascent() % _OVERSAMPLING  # puts the baseline between two rows of pixels
        size = (
            max(self.width(self.shortened(text, type, width), type), 1),
            -(-(glyphs.get_height() + drop) // _OVERSAMPLING),
        )
        large = _clear(size, colour)
        large.blit(glyphs, (0, drop), special_flags=pygame.BLEND_RGBA_MAX)
        ascent = (font.get_ascent() + drop) // _OVERSAMPLING
        return pygame.transform.smoothscale(large, size), ascent


def _printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)


def _clear(size: tuple[int, int], colour: Colour) -> pygame.Surface:
    """Return an oversampled, transparent surface. Its colour keeps edges from going dark."""
    large = pygame.Surface((size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING), pygame.SRCALPHA)
    large.fill((*colour, 0))
    return large


@lru_cache(maxsize=256)
def _disc(side: int, colour: Colour) -> pygame.Surface:
    large = _clear((side, side), colour)
    pygame.draw.circle(large, colour, large.get_rect().center, large.get_width() / 2)
    return pygame.transform.smoothscale(large, (side, side))


@lru_cache(maxsize=64)
def _stroke(side: int, points: Points, colour: Colour) -> pygame.Surface:
    large = _clear((side, side), colour)
    reach = large.get_width()
    path = [(x * reach, y * reach) for x, y in points]
    pygame.draw.lines(large, colour, False, path, round(reach * 0.16))
    return pygame.transform.smoothscale(large, (side, side))
