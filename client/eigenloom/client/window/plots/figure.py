"""The canvases side by side on white, with their captions, for a report."""

from collections.abc import Sequence

import pygame
from PIL import Image

from eigenloom.arrays import Pixels
from eigenloom.client.graphics.box import Box
from eigenloom.client.graphics.pen import Pen
from eigenloom.client.graphics.theme import Type

_CELL = 300  # the least width of a picture. All else is in proportion.
_INK, _QUIET = (20, 20, 20), (100, 100, 100)
_TITLE, _NOTE, _CREDIT = Type(19, bold=True), Type(16), Type(13)


def draw_figure(
    pictures: Sequence[Pixels], captions: Sequence[tuple[str, str]], credit: str
) -> Image.Image:
    height, width = pictures[0].shape[:2]
    wide = max(width, _CELL)
    size = wide, round(height * wide / width)
    pen = Pen(pygame.Surface((1, 1)), wide / _CELL)
    gap, line = pen.px(16), pen.px(26)
    row = Box(gap, gap, len(pictures) * (wide + gap) - gap, size[1])
    foot = pen.wrapped(credit, _CREDIT, row.width)
    whole = row.right + gap, row.bottom + (2 + len(foot)) * line + 2 * gap
    pen.surface = pygame.Surface(whole, depth=32)
    pen.surface.fill("white")

    cells = row.columns(len(pictures), gap)
    for cell, (title, note) in zip(cells, captions, strict=True):
        under = Box(cell.x, cell.bottom + gap // 2, wide, line)
        pen.text(under, title, _INK, _TITLE, "centre")
        note = pen.shortened(note, _NOTE, wide, keep_end=True)
        pen.text(under._replace(y=under.bottom), note, _QUIET, _NOTE, "centre")
    for n, text in enumerate(foot, 2):
        pen.text(Box(row.x, row.bottom + gap + n * line, row.width, line), text, _QUIET, _CREDIT)

    figure = Image.frombytes("RGB", whole, pygame.image.tobytes(pen.surface, "RGB"))
    figure = figure.convert("RGB" if pictures[0].ndim == 3 else "L")
    for cell, pixels in zip(cells, pictures, strict=True):
        figure.paste(Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC), cell[:2])
    return figure
