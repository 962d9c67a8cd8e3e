"""Turning a frame into the pixels of the screen, in each mode."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from typing import TypeVar

import numpy as np
import pygame
from PIL import Image

from eigenloom.arrays import Pixels
from eigenloom.client.window.layout import DOTS
from eigenloom.client.window.state.choices import Mode
from eigenloom.threads import CORES

T = TypeVar("T")
R = TypeVar("R")

# More threads than cores would only push each other's pictures out of the processor's cache.
_POOL = ThreadPoolExecutor(CORES, thread_name_prefix="eigenloom-pictures")
_PATTERN_CELLS = 128
_GREYS = [(level, level, level) for level in range(256)]
_SIXTEEN_GREYS = [_GREYS[round(level / 17) * 17] for level in range(256)]


def in_threads(make: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Start several pictures on several cores. numpy, Pillow and SDL all let go of the GIL.

    A single one is made when it is asked for.
    """
    return (_POOL.map if len(items) > 1 else map)(make, items)


def picture_surface(
    pixels: Pixels, size: tuple[int, int], mode: Mode, pan: tuple[float, float]
) -> pygame.Surface:
    """Return (H, W) or (H, W, 3) `pixels` as they appear in a box of `size`.

    The surface does not keep `pixels` alive.
    """
    if mode is Mode.MONOCHROME:
        left = round(pan[0] * (pixels.shape[1] * DOTS - size[0]))
        top = round(pan[1] * (pixels.shape[0] * DOTS - size[1]))
        return _surface(dither(_grey(pixels), left, top, *size))
    if mode is Mode.LEVELS:
        # Resampling comes first, or it would put back the levels in between.
        # Its coarser way of shrinking errs by less than the levels do.
        surface = _surface(_resized(_grey(pixels), size, reducing_gap=1))
        surface.set_palette(_SIXTEEN_GREYS)
        return surface
    if size == pixels.shape[1::-1]:
        return _surface(pixels.copy())
    if pixels.ndim == 2 or size[0] >= pixels.shape[1]:
        return _surface(_resized(pixels, size))
    return _shrunk(pixels, size)


def dither(grey: Pixels, left: int, top: int, width: int, height: int) -> Pixels:
    """Return a (height, width) part of the picture in which each pixel is a cell of dots.

    A pixel lights its share of the 16 dots. Which ones is random, but stays the same from frame
    to frame, so that a face does not boil while it changes.
    """
    rows = np.arange(top, top + height) // DOTS
    first, last = left // DOTS, (left + width - 1) // DOTS
    part = grey[rows[0] : rows[-1] + 1, first : last + 1]
    lit = ((part.astype(np.uint16) * DOTS**2 + 127) // 255).astype(np.uint8)
    dots = lit.repeat(DOTS, axis=1)[rows - rows[0], left % DOTS : left % DOTS + width]
    return (dots > _lighting_order(left, top, width, height)).view(np.uint8) * np.uint8(255)


@lru_cache(maxsize=2)
def _lighting_order(left: int, top: int, width: int, height: int) -> Pixels:
    rows = _pattern().take(range(top, top + height), axis=0, mode="wrap")
    return rows.take(range(left, left + width), axis=1, mode="wrap")


@cache
def _pattern() -> Pixels:
    cells = np.tile(np.arange(DOTS**2, dtype=np.uint8), (_PATTERN_CELLS, _PATTERN_CELLS, 1))
    cells = np.random.default_rng(0).permuted(cells, axis=2)
    side = _PATTERN_CELLS * DOTS
    return cells.reshape(*cells.shape[:2], DOTS, DOTS).swapaxes(1, 2).reshape(side, side)


def _grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))


def _resized(pixels: Pixels, size: tuple[int, int], reducing_gap: float = 2) -> Pixels:
    picture = Image.fromarray(pixels)
    return np.asarray(picture.resize(size, Image.Resampling.BICUBIC, reducing_gap=reducing_gap))


def _shrunk(pixels: Pixels, size: tuple[int, int]) -> pygame.Surface:
    """SDL averages areas several times as fast as Pillow, given four bytes a pixel."""
    height, width = pixels.shape[:2]
    padded, shrunk = pygame.Surface((width, height), depth=32), pygame.Surface(size, depth=32)
    padded.blit(_surface(pixels), (0, 0))
    shrunk.fill(_GREYS[round(_darkening(width, size[0]) + _darkening(height, size[1]))])
    scaled = pygame.transform.smoothscale(padded, size)
    shrunk.blit(scaled, (0, 0), special_flags=pygame.BLEND_RGB_ADD)
    return shrunk


@lru_cache(maxsize=64)
def _darkening(length: int, shorter: int) -> float:
    """Return the mean levels that SDL loses along one side: it rounds down at every step."""
    strip = _surface(np.tile(np.arange(64, 192, 8, dtype=np.uint8)[:, None], length))
    padded = pygame.Surface(strip.get_size(), depth=32)
    padded.blit(strip, (0, 0))
    scaled = pygame.transform.smoothscale(padded, (shorter, strip.get_height()))
    before, after = (float(pygame.surfarray.array_red(each).mean()) for each in (padded, scaled))
    return max(before - after, 0)


def _surface(pixels: Pixels) -> pygame.Surface:
    content, size = np.ascontiguousarray(pixels).data, (pixels.shape[1], pixels.shape[0])
    if pixels.ndim == 3:
        return pygame.image.frombuffer(content, size, "RGB")
    surface = pygame.image.frombuffer(content, size, "P")
    surface.set_palette(_GREYS)
    return surface
