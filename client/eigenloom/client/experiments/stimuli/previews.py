"""Pictures of a whole set: its contact sheet, and its animation."""

import math
from bisect import bisect
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import as_file, files
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eigenloom.client.experiments.stimuli import png
from eigenloom.errors import InvalidInputError

SHEET = "contact_sheet.png"
ANIMATIONS = ("gif", "png")

_MOST_ON_SHEET = 120
_MOST_COLUMNS = 13
_CELL = 176, 220
_GAP, _LINE = 10, 17
_MOST_LINES = 4
_MOST_ANIMATED_PIXELS = 200_000_000  # Pillow holds every frame in memory


def on_sheet(count: int) -> set[int]:
    """Return the numbers of the stimuli that the sheet shows: all, or an even sample."""
    return set(np.linspace(1, count, min(count, _MOST_ON_SHEET)).round().astype(int).tolist())


def write_sheet(
    path: Path, shown: Sequence[tuple[Path, str]], title: str, columns: int | None
) -> None:
    """Lay out stimuli, each over its caption, in `columns` if that makes a fair page."""
    if not columns or not 2 <= columns <= _MOST_COLUMNS:
        columns = math.ceil(len(shown) / math.ceil(len(shown) / _MOST_COLUMNS))
    first = png.read(shown[0][0])
    first.thumbnail(_CELL)
    size, mode = first.size, first.mode
    with as_file(files("eigenloom.client") / "window/fonts/Inter-Regular.otf") as face:
        font = ImageFont.truetype(face, 12)
    across = max(size[0], 92) + _GAP
    captions = [wrapped(caption, font, across - _GAP, _MOST_LINES) for _, caption in shown]
    down = size[1] + max(2, *map(len, captions)) * _LINE + _GAP
    top = _LINE + 2 * _GAP
    width = max(_GAP + across * columns, 480)
    sheet = Image.new(mode, (width, top + down * math.ceil(len(shown) / columns)), "white")
    pen = ImageDraw.Draw(sheet)
    pen.text((_GAP, _GAP), wrapped(title, font, width - 2 * _GAP, 1)[0], "black", font)
    for index, (file, _) in enumerate(shown):
        left, upper = _GAP + index % columns * across, top + index // columns * down
        sheet.paste(png.read(file).resize(size, reducing_gap=2), (left, upper))
        for row, line in enumerate(captions[index]):
            pen.text((left, upper + size[1] + 3 + row * _LINE), line, "black", font)
    path.write_bytes(png.encode(np.asarray(sheet)))


def wrapped(text: str, font: ImageFont.FreeTypeFont, width: int, most: int) -> list[str]:
    """Return up to `most` lines. If any text is left out, the last ends with an ellipsis."""
    rest = " ".join(text.split())
    if len(rest) <= width and font.getlength(rest) <= width:
        return [rest]
    ends, tail = range(1, min(len(rest), width)), "…" * (most == 1)
    fits = max(bisect(ends, float(width), key=lambda end: font.getlength(rest[:end] + tail)), 1)
    if tail:
        return [rest[:fits] + tail]
    end = space if (space := rest.rfind(" ", 0, fits + 1)) > 0 else fits
    return [rest[:end], *wrapped(rest[end:], font, width, most - 1)]


@dataclass(frozen=True)
class Animation:
    """A set played there and back, without end. A GIF of colour faces has only 256 colours."""

    format: str = "gif"
    fps: float = 10.0

    def __post_init__(self) -> None:
        if self.format not in ANIMATIONS:
            raise InvalidInputError(f"An animation is a gif or a png, not {self.format!r}.")
        if not 0.1 <= self.fps <= 50:  # browsers slow down any GIF that is quicker
            raise InvalidInputError(f"fps is {self.fps:g}, but must be from 0.1 to 50.")

    @property
    def file(self) -> str:
        return f"animation.{self.format}"

    def check(self, count: int, pixels: int) -> None:
        if count > (most := _MOST_ANIMATED_PIXELS // (2 * pixels)):
            raise InvalidInputError(
                f"An animation of this size holds {most:,} steps, not {count:,}. "
                "Use fewer, or a smaller size."
            )

    def write(self, folder: Path, stimuli: Sequence[Path]) -> None:
        frames = [png.read(path) for path in stimuli]
        if self.format == "gif" and frames[0].mode == "RGB":
            # With a palette for each frame, the colours would flicker.
            sample = np.vstack([np.asarray(frames[at]) for at in (0, len(frames) // 2, -1)])
            palette = Image.fromarray(sample).quantize()
            frames = [frame.quantize(palette=palette) for frame in frames]
        frames[0].save(
            folder / self.file,
            save_all=True,
            append_images=frames[1:] + frames[-2:0:-1],
            duration=round(1000 / self.fps),
            loop=0,
        )
