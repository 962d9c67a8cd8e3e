"""Names for the kinds of array that pass between the parts of Eigenloom."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]

Pixels: TypeAlias = NDArray[np.uint8]
"""A picture, (H, W) or (H, W, 3), or a stack of them."""

Levels: TypeAlias = NDArray[np.int16]
"""A picture that is rounded but not yet clipped to black and white."""

Label: TypeAlias = tuple[float | None, ...] | tuple[str | None, ...]
"""One number or one category for each face; None where it is not known."""

LARGEST_LABEL = 1e50
"""Fourth powers of such numbers still fit a float. SPSS and Stata mark a gap with about 1e308."""
