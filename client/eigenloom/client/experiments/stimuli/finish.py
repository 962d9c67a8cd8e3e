"""What is done to a face after synthesis: sizing, matching luminance and contrast, and masking."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.experiments.stimuli.matching import Achieved, Levelling, level, measure
from eigenloom.client.experiments.stimuli.oval import Stencil, stencil
from eigenloom.errors import InvalidInputError

MASKS = ("none", "oval")
LONGEST_SIDE = 4096


class Finished(NamedTuple):
    image: Pixels
    achieved: Achieved


@dataclass(frozen=True)
class Finish:
    """The defaults leave a picture as it is. Lists serve for tuples, as JSON and TOML give them."""

    mask: str = "none"
    feather: float = 0.1  # the share of the oval's radius over which it fades, inward
    background: int | tuple[int, int, int] = 128  # a grey level, or red, green and blue
    luminance: float | None = None  # the mean grey level, where the mask is wholly open
    contrast: float | None = None  # RMS: the SD of the same grey levels
    size: tuple[int, int] | None = None  # width, height; the face fits inside, never stretched
    oval: tuple[float, float] = (0.8, 0.9)  # its width and height, as shares of the face's picture

    def __post_init__(self) -> None:
        if self.mask not in MASKS:
            raise InvalidInputError(f"mask is {self.mask!r}, but must be none or oval.")
        shades = 3 if isinstance(self.background, list | tuple) else 1
        self._settle("feather", 1, 0, 1)
        self._settle("background", shades, 0, 255, whole=True)
        self._settle("oval", 2, 0.05, 1.5)
        if self.luminance is not None:
            self._settle("luminance", 1, 0, 255)
        if self.contrast is not None:
            self._settle("contrast", 1, 0, 127.5)
        if self.size is not None:
            self._settle("size", 2, 8, LONGEST_SIDE, whole=True)
        for name in ("luminance", "contrast"):
            # Other tools give these from 0 to 1, which here would be a black or a blank picture.
            if 0 < (value := getattr(self, name) or 0) < 1:
                raise InvalidInputError(
                    f"{name} is in grey levels, of 255: for {value:g} of the range, "
                    f"give {value * 255:.3g}."
                )

    def _settle(self, name: str, count: int, low: float, high: float, whole: bool = False) -> None:
        """Check a field of `count` numbers, and keep them as plain, hashable ones."""
        given = getattr(self, name)
        values = list(given) if count > 1 and isinstance(given, list | tuple) else [given]
        if len(values) != count or not all(
            isinstance(value, Real)
            and not isinstance(value, bool)
            and low <= float(value) <= high
            and not (whole and float(value) % 1)
            for value in values
        ):
            kind = "whole number" if whole else "number"
            wanted = f"a {kind}" if count == 1 else f"{count} {kind}s"
            raise InvalidInputError(
                f"{name} is {given!r}, but must be {wanted} from {low:g} to {high:g}."
            )
        plain = tuple(int(value) if whole else float(value) for value in values)
        object.__setattr__(self, name, plain if count > 1 else plain[0])

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, settings: Mapping[str, Any]) -> "Finish":
        names = [field.name for field in fields(cls)]
        for name in settings:
            if name not in names:
                raise InvalidInputError(f"A finish has no {name!r}. It has: {', '.join(names)}.")
        return cls(**settings)

    def apply(
        self, image: Pixels, levelling: Levelling | None = None, *, strict: bool = True
    ) -> Finished:
        """Finish an (H, W) or (H, W, 3) picture, round it once, and measure the result.

        If the luminance or contrast cannot be met, it raises `InvalidInputError` or, unless
        `strict`, comes as near as it can. An earlier result's `levelling` is used as it is, in
        place of matching afresh.
        """
        cut = self._stencil(image.shape)
        face = image if cut.face_shape == image.shape[:2] else _resized(image, cut.face_shape)
        levelling = levelling or level(
            cut.inside(face), self.luminance, self.contrast, strict=strict
        )
        if face is image and self.mask == "none" and levelling.is_neutral and not cut.has_margin:
            return Finished(image, measure(cut.inside(image), levelling, 0.0))
        values = levelling.applied(face)
        clipped = levelling.clipped(cut.inside(face))
        background = np.array(self.background, np.float32)
        if np.ptp(background) == 0:
            background = background.ravel()[0]
        elif values.ndim == 2:
            values = np.repeat(values[..., None], 3, axis=2)
        finished = np.rint(cut.blended(values, background)).astype(np.uint8)
        achieved = measure(cut.inside(finished), levelling, clipped)
        return Finished(cut.padded(finished, background), achieved)

    def opacity(self, shape: tuple[int, ...]) -> Floats:
        """Return the mask, from 0 to 1, of a picture of this shape once it is finished."""
        cut = self._stencil(shape)
        return cut.padded(cut.opacity, 0)

    def pixels(self, shape: tuple[int, ...]) -> int:
        """Return how many pixels a picture of this shape has at its largest, before or after."""
        return max(math.prod(shape[:2]), math.prod(self.size or ()))

    def _stencil(self, shape: tuple[int, ...]) -> Stencil:
        oval = self.oval if self.mask == "oval" else None
        return _stencil(shape[0], shape[1], self.size, oval, self.feather)


@lru_cache(maxsize=4)
def _stencil(
    height: int,
    width: int,
    size: tuple[int, int] | None,
    oval: tuple[float, float] | None,
    feather: float,
) -> Stencil:
    across, down = size or (width, height)
    scale = min(across / width, down / height)
    fitted = math.ceil(height * scale - 1e-6), math.ceil(width * scale - 1e-6)
    return stencil(fitted, (down, across), oval, feather)


def _resized(image: Pixels, shape: tuple[int, int]) -> Floats:
    """Resize in floats, so that the picture is rounded only at the end."""
    from PIL import Image

    planes = [
        np.asarray(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.LANCZOS))
        for plane in np.moveaxis(np.atleast_3d(image), 2, 0).astype(np.float32, order="C")
    ]
    resized: Floats = np.stack(planes, axis=2).reshape(shape + image.shape[2:])
    return resized.clip(0, 255, out=resized)
