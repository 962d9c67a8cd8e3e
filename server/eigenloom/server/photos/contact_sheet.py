"""A page of the prepared faces, to check by eye."""

import math
import unicodedata
from functools import lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from eigenloom.arrays import Pixels
from eigenloom.formats.files import replacing
from eigenloom.server.photos.face_set import FaceSet
from eigenloom.server.photos.files.listing import CONTACT_SHEET_MARK
from eigenloom.threads import map_ahead

MOST_FACES = 600
_THUMBNAIL = (96, 128)
_GAP, _CAPTION, _HEADING = 8, 16, 32
_FEWEST_COLUMNS = 6  # room for the heading
_PAPER, _INK, _MARK = "#f4f4f4", "#202020", "#d81b30"


def contact_sheet(faces: FaceSet) -> Image.Image:
    """Draw the faces with their numbers and names, and a red frame round each outlier.

    A large set is shown by its outliers and an even sample of the rest.
    """
    shown = _chosen(len(faces.names), faces.outliers)
    width, height = _thumbnail(faces, 0).size
    across, down = _THUMBNAIL[0] + _GAP, height + _CAPTION + _GAP
    columns = max(math.ceil(math.sqrt(1.5 * len(shown) * down / across)), _FEWEST_COLUMNS)
    rows = math.ceil(len(shown) / columns)
    sheet = Image.new("RGB", (_GAP + columns * across, _HEADING + rows * down), _PAPER)
    draw = ImageDraw.Draw(sheet)
    draw.text((_GAP, _GAP), _heading(faces, len(shown)), _INK, ImageFont.load_default(14))
    outliers = set(faces.outliers)
    thumbnails = map_ahead(lambda index: _thumbnail(faces, index), shown, batch=16)
    for place, (index, thumbnail) in enumerate(zip(shown, thumbnails, strict=True)):
        x, y = _GAP + place % columns * across, _HEADING + place // columns * down
        sheet.paste(thumbnail, (x, y))
        if index in outliers:
            draw.rectangle((x - 3, y - 3, x + width + 2, y + height + 2), outline=_MARK, width=3)
        caption = _caption(index + 1, faces.names[index])
        draw.bitmap((x, y + height + 3), caption, _MARK if index in outliers else _INK)
    return sheet


def save_contact_sheet(sheet: Image.Image, path: Path) -> None:
    """Write a JPEG, marked so that it is never taken for a photograph."""
    with replacing(path, private=True) as partial:
        sheet.save(partial, "JPEG", quality=90, comment=CONTACT_SHEET_MARK)


def _chosen(count: int, outliers: tuple[int, ...]) -> list[int]:
    if count <= MOST_FACES:
        return list(range(count))
    marked = list(outliers[: MOST_FACES // 2])
    others = np.setdiff1d(np.arange(count), marked)
    sample = np.linspace(0, len(others) - 1, MOST_FACES - len(marked)).astype(int)
    return sorted(marked + others[sample].tolist())


def _thumbnail(faces: FaceSet, index: int) -> Image.Image:
    face = Image.fromarray(faces.pixels[index])
    scale = min(_THUMBNAIL[0] / face.width, _THUMBNAIL[1] / face.height)
    size = (max(round(face.width * scale), 1), max(round(face.height * scale), 1))
    return face.resize(size, Image.Resampling.HAMMING, reducing_gap=2)


def _heading(faces: FaceSet, shown: int) -> str:
    count = f"{shown} of {len(faces.names)}" if shown < len(faces.names) else shown
    marked = f"Red marks {len(faces.outliers)} unlike the rest or badly exposed."
    return f"{count} faces. {marked if faces.outliers else 'None stands out from the rest.'}"


def _caption(number: int, name: str) -> Image.Image:
    """Return the mask of a face's number, and of as much of its name's end as fits."""
    # Pillow's built-in font has no accents.
    name = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    caption, kept = f"{number}  {name}", min(len(name), 24)
    while kept > 1 and sum(_letter(each).shape[1] for each in caption) > _THUMBNAIL[0]:
        kept -= 1
        caption = f"{number}  ..{name[-kept:]}"
    return Image.fromarray(np.hstack([_letter(each) for each in caption]))


@lru_cache(maxsize=1024)
def _letter(character: str) -> Pixels:
    """Return a letter's (height, width) mask. Pillow would draw it afresh at every use."""
    font = ImageFont.load_default(11)
    mask = Image.new("L", (max(round(font.getlength(character)), 1), _CAPTION))
    ImageDraw.Draw(mask).text((0, 0), character, 255, font)
    return np.asarray(mask)
