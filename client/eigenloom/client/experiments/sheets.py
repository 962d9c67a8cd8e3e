"""Sheets of faces with captions, and the lettering of every figure."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import cache

from PIL import Image, ImageDraw, ImageFont

from eigenloom.arrays import Pixels
from eigenloom.client.graphics import FONTS

INK = "#222222"
MOST_FACES = 120
FACE_HEIGHT = 225

_WIDEST_FACE, _NARROWEST_CELL, _MOST_COLUMNS = 300, 92, 13
_GAP, _LINE, _HEADING = 10, 17, 42
_MOST_LINES = 4


def thumbnail(picture: Pixels, height: int = FACE_HEIGHT) -> Image.Image:
    image = Image.fromarray(picture)
    scale = min(height / image.height, _WIDEST_FACE / image.width)
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, reducing_gap=1.5)


def sheet(
    heading: str, faces: Sequence[Image.Image], captions: Sequence[str], columns: int | None = None
) -> Image.Image:
    """Lay out thumbnails, each over its caption, in `columns` if that makes a fair page."""
    if not columns or not 2 <= columns <= _MOST_COLUMNS:
        columns = math.ceil(len(faces) / math.ceil(len(faces) / _MOST_COLUMNS))
    (width, height), small, large = faces[0].size, font(12), font(15)
    cell = max(width, _NARROWEST_CELL)
    texts = [
        [line for part in caption.splitlines()[:2] for line in wrapped(part, small, cell)]
        for caption in captions
    ]
    across, down = cell + _GAP, height + max(map(len, texts)) * _LINE + 2 * _GAP
    heading = wrapped(heading, large, max(columns * across, 900), 1)[0]
    size = (
        max(_GAP + columns * across, round(large.getlength(heading)) + 2 * _GAP),
        _HEADING + math.ceil(len(faces) / columns) * down,
    )
    page = Image.new(faces[0].mode, size, "white")
    pen = ImageDraw.Draw(page)
    pen.text((_GAP, _HEADING // 2), heading, INK, large, "lm")
    for at, (face, lines) in enumerate(zip(faces, texts, strict=True)):
        left, top = _GAP + at % columns * across, _HEADING + at // columns * down
        page.paste(face, (left, top))
        for row, line in enumerate(lines):
            pen.text((left, top + height + 4 + row * _LINE), line, INK, small)
    return page


def footnoted(figure: Image.Image, note: str) -> Image.Image:
    taller = Image.new(figure.mode, (figure.width, figure.height + _LINE + _GAP), "white")
    taller.paste(figure)
    ImageDraw.Draw(taller).text((_GAP, figure.height), note, INK, font(12))
    return taller


def wrapped(
    text: str, type: ImageFont.FreeTypeFont, width: int, most: int = _MOST_LINES
) -> list[str]:
    """Return up to `most` lines. If any text is left out, the last ends with an ellipsis."""
    rest = " ".join(text.split())
    if len(rest) <= width and type.getlength(rest) <= width:
        return [rest]
    ends, tail = range(1, min(len(rest), width)), "…" * (most == 1)
    fits = max(bisect(ends, float(width), key=lambda end: type.getlength(rest[:end] + tail)), 1)
    if tail:
        return [rest[:fits] + tail]
    end = space if (space := rest.rfind(" ", 0, fits + 1)) > 0 else fits
    return [rest[:end], *wrapped(rest[end:], type, width, most - 1)]


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(FONTS / "Inter-Regular.otf", size)
