"""Pictures side by side in one PNG."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.formats import png
from eigenloom.formats.files import replacing


def write_strip(path: Path, pictures: Iterable[Pixels]) -> None:
    """Write pictures of one shape, from left to right."""
    with replacing(path) as partial:
        partial.write_bytes(png.encode(np.hstack([*pictures])))
