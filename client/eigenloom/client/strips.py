"""Pictures side by side in one PNG."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.formats.files import replacing


def write_strip(path: Path, pictures: Iterable[Pixels]) -> None:
    """Write pictures of one shape, from left to right."""
    from PIL import Image

    with replacing(path) as partial:
        Image.fromarray(np.hstack([*pictures])).save(partial, "PNG", compress_level=1)
