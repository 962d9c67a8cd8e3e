"""What is done to a face after synthesis: sizing, matching luminance and contrast, and masking."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.settings import (
    Settings,
    either,
    list_of,
    number,
    one_of,
    setting,
    whole,
)
from eigenloom.client.experiments.stimuli.matching import Achieved, Levelling, level, moments
from eigenloom.client.experiments.stimuli.oval import Stencil, stencil
from eigenloom.errors import InvalidInputError

# A shape model frames the whole head, so the same part of the face is a smaller share of it.
_OVAL, _SHAPE_OVAL = (0.8, 0.9), (0.54, 0.57)
_COLOUR = either(whole(0, 255), list_of(whole(0, 255), 3, 3))


class Finished(NamedTuple):
    image: Pixels
    achieved: Achieved


@dataclass(frozen=True)
class Finish(Settings):
    """The defaults leave a picture as it is. Lists serve for tuples, as JSON and TOML give them."""

    mask: str = setting("none", one_of("none", "oval"))
    # The share of the oval's radius over which it fades, inward.
    feather: float = setting(0.1, number(0, 1))
    background: int | tuple[int, int, int] = setting(128, _COLOUR)
    # The mean and the SD of the grey levels, where the mask is wholly open.
    luminance: float | None = setting(None, number(0, 255))
    contrast: float | None = setting(None, number(0, 127.5))
    # Width and height: in pixels, which the face fits inside; and as shares of the face's picture.
    size: tuple[int, int] | None = setting(None, list_of(whole(8, 4096), 2, 2))
    oval: tuple[float, float] | None = setting(None, list_of(number(0.05, 1.5), 2, 2))

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("luminance", "contrast"):
            # Other tools give these from 0 to 1, which here would be a black or a blank picture.
            if 0 < (value := getattr(self, name) or 0) < 1:
                raise InvalidInputError(
                    f"{name} is in grey levels, of 255: for {value:g} of the range, "
                    f"give {value * 255:.3g}."
                )

    def suited_to(self, model: Model) -> "Finish":
        """Return it with the oval that shows this model's faces and no backdrop, if it has none."""
        if self.mask != "oval" or self.oval:
            return self
        return replace(self, oval=_SHAPE_OVAL if model.method == "shape" else _OVAL)

    def apply(
        self, image: Pixels, levelling: Levelling | None = None, *, strict: bool = True
    ) -> Finished:
        """Finish an (H, W) or (H, W, 3) picture, round it once, and measure the result.

        If the luminance or contrast cannot be met, it raises `InvalidInputError` or, unless
        `strict`, comes as near as it can. An earlier result's `levelling` is used as it is, in
        place of matching afresh.
        """
        cut = self._stencil(image.shape)
        face = _resized(image, cut.face_shape)
        inside = cut.inside(face)
        levelling = levelling or level(inside, self.luminance, self.contrast, strict=strict)
        if face is image and self.mask == "none" and levelling.is_neutral and not cut.has_margin:
            return Finished(image, Achieved(*moments(inside), 0.0, levelling))
        values = levelling.applied(face)
        background = np.array(self.background, np.float32)
        if np.ptp(background) == 0:
            background = background.ravel()[0]
        elif values.ndim == 2:
            values = np.repeat(values[..., None], 3, axis=2)
        finished = np.rint(cut.blended(values, background)).astype(np.uint8)
        achieved = Achieved(*moments(cut.inside(finished)), levelling.clipped(inside), levelling)
        return Finished(cut.padded(finished, background), achieved)

    def measured(self, image: Pixels) -> tuple[float, float]:
        """Return the luminance and the contrast that a picture has before it is matched."""
        cut = self._stencil(image.shape)
        return moments(cut.inside(_resized(image, cut.face_shape)))

    def opacity(self, shape: tuple[int, ...]) -> Floats:
        """Return the mask, from 0 to 1, of a picture of this shape once it is finished."""
        cut = self._stencil(shape)
        return cut.padded(cut.opacity, 0)

    def pixels(self, shape: tuple[int, ...]) -> int:
        """Return how many pixels a picture of this shape has at its largest, before or after."""
        return max(math.prod(shape[:2]), math.prod(self.size or ()))

    def _stencil(self, shape: tuple[int, ...]) -> Stencil:
        oval = (self.oval or _OVAL) if self.mask == "oval" else None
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


def _resized(image: Pixels, shape: tuple[int, int]) -> Floats | Pixels:
    """Resize in floats, so that the picture is rounded only at the end."""
    if image.shape[:2] == shape:
        return image
    planes = [
        np.asarray(Image.fromarray(plane).resize(shape[::-1], Image.Resampling.LANCZOS))
        for plane in np.moveaxis(np.atleast_3d(image), 2, 0).astype(np.float32, order="C")
    ]
    resized: Floats = np.stack(planes, axis=2).reshape(shape + image.shape[2:])
    return resized.clip(0, 255, out=resized)
