"""Writing files safely: whole or not at all, and under names that stay in their folder."""

import os
import re
import unicodedata
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from eigenloom.errors import InvalidInputError

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
LANDMARK_SUFFIXES = (".tem", ".pts")

PNG_KEY = "eigenloom"
"""The text entry in which a rendered PNG carries its weights."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes `path` if the block succeeds."""
    if path.is_dir():
        raise InvalidInputError(f"{path} is a folder. Give the name of a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def safe_stem(name: str) -> str:
    """Return a short part of a file's name that suits any system. It may be empty."""
    # ASCII, because a locale may allow no more, and systems store accents in different forms.
    bare = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w+-]+", "_", bare)[:50].strip("_")


def numbered_stems(names: Sequence[str]) -> list[str]:
    """Return distinct file stems, such as `007-s1_7`, that sort in order and suit any system."""
    digits = len(str(len(names)))
    return [f"{n:0{digits}}-{safe_stem(name)}".rstrip("-") for n, name in enumerate(names, 1)]
