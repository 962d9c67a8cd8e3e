"""A turned and scaled rectangle of a photograph, and the pixels that lie in it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.files.decoding import Picture

# The standard face, 151 x 225, runs from the hair to below the chin and from ear to ear.
STANDARD_SIZE = (151, 225)
HEAD_SIZE, HEAD_CROP = (384, 512), 0.76  # a shape model's frame holds the whole head
_STANDARD_EYE_DISTANCE = 58
_EYE_HEIGHT = 0.44  # of the face's height, from the top
_FADE = 0.015  # of the face's height
_LOBES = 3
_KERNEL_REACH = _LOBES + 2  # pixels that filtering and interpolation read beyond a position

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of a face's width and height."""


@dataclass(frozen=True)
class Framing:
    """Where a cut-out lies in a photograph. Positions are complex numbers, x + iy."""

    centre: complex
    step: complex  # what one pixel to the right in the cut-out is in the photograph
    size: tuple[int, int]  # the cut-out's width and height

    @classmethod
    def on_eyes(cls, eyes: Floats, size: tuple[int, int], crop: float) -> "Framing":
        """Frame a face by its (2, 2) pupils, the one that ends up on the left first.

        A size of other proportions than the standard one shows more, never less.
        """
        left, right = as_complex(eyes)
        scale = min(size[0] / STANDARD_SIZE[0], size[1] / STANDARD_SIZE[1])
        step = (right - left) / (_STANDARD_EYE_DISTANCE * scale * crop)
        return cls((left + right) / 2 + 1j * step * (0.5 - _EYE_HEIGHT) * size[1], step, size)

    def to_photograph(self, points: Floats) -> Floats:
        """Carry (n, 2) points of the cut-out into the photograph."""
        return as_points((as_complex(points) - complex(*self.size) / 2) * self.step + self.centre)

    def from_photograph(self, points: Floats) -> Floats:
        """Carry (n, 2) points of the photograph, such as its landmarks, into the cut-out."""
        return as_points((as_complex(points) - self.centre) / self.step + complex(*self.size) / 2)

    def cut(self, picture: Picture) -> Pixels:
        """Return the (H, W[, 3]) cut-out, antialiased. Past its edge the picture is continued."""
        import cv2

        centre = (self.centre - complex(*picture.corner)) / picture.reduction
        step = self.step / picture.reduction
        width, height = self.size
        # Blocks of pixels are averaged first, which keeps the filter below short.
        block = max(int(abs(step) / 2), 1)
        margin = _KERNEL_REACH * max(abs(step), 1)
        across = (abs(step.real) * width + abs(step.imag) * height) / 2 + margin
        down = (abs(step.imag) * width + abs(step.real) * height) / 2 + margin
        left, right = _span(centre.real, across, picture.image.width)
        top, bottom = _span(centre.imag, down, picture.image.height)
        part = np.asarray(picture.image.reduce(block, (left, top, right, bottom)))
        step /= block
        if abs(step) > 1:
            # Warping does not antialias, so detail finer than the cut-out's pixels is removed.
            taps = _lanczos(abs(step))
            part = cv2.sepFilter2D(part, -1, taps, taps, borderType=cv2.BORDER_REPLICATE)
        # OpenCV counts from the middle of the first pixel.
        first = (centre - complex(left, top)) / block + step * complex(1 - width, 1 - height) / 2
        matrix = [
            [step.real, -step.imag, first.real - 0.5],
            [step.imag, step.real, first.imag - 0.5],
        ]
        turned = cv2.warpAffine(
            part,
            np.array(matrix),
            self.size,
            flags=cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REPLICATE,
        )
        return np.asarray(turned, np.uint8)

    def faded(self, cut: Pixels, size: tuple[int, int]) -> Pixels:
        """Fade a (H, W[, 3]) cut-out to a plain backdrop outside a photograph of this size."""
        width, height = self.size
        corners = self.to_photograph(np.array([[0, 0], [width, 0], [0, height], [width, height]]))
        if (corners >= 0).all() and (corners <= size).all():
            return cut
        places = self.to_photograph(np.mgrid[:height, :width][::-1].reshape(2, -1).T + 0.5)
        beyond = np.hypot(*(places - places.clip(0, size)).T).reshape(height, width)
        # The top of the frame is backdrop, where the bottom is neck and shoulders.
        backdrop = np.median(cut[0], axis=0)
        kept = np.exp(-beyond / (_FADE * height * abs(self.step)))
        kept = kept.reshape(height, width, *(1,) * (cut.ndim - 2))
        return np.asarray(np.rint(backdrop + kept * (cut - backdrop)), np.uint8)


def inner_face(size: tuple[int, int] = STANDARD_SIZE, crop: float = 1) -> Box:
    """Return the part of an aligned face that runs from the brows to below the mouth."""
    framing = Framing.on_eyes(np.array([[-0.5, 0], [0.5, 0]]), size, crop)
    corners = framing.from_photograph(np.array([[-0.78, -0.54], [0.78, 1.4]]))
    left, top, right, bottom = (corners / size).clip(0, 1).ravel().tolist()
    return left, top, right, bottom


def _span(centre: float, reach: float, length: int) -> tuple[int, int]:
    """Return the start and end of `centre` ± `reach` within 0 to `length`: one pixel at least."""
    start = min(max(math.floor(centre - reach), 0), length - 1)
    return start, min(max(math.ceil(centre + reach), start + 1), length)


def _lanczos(step: float) -> Floats:
    """Return the taps of the low-pass filter for a picture that is sampled every `step` pixels."""
    reach = int(_LOBES * step)
    places = np.arange(-reach, reach + 1) / step
    taps = np.sinc(places) * np.sinc(places / _LOBES)
    return np.asarray(taps / taps.sum(), np.float32)


def as_complex(points: Floats) -> NDArray[np.complex128]:
    """Return (n, 2) points as n complex numbers, which turn and scale by multiplication."""
    return np.asarray(points[:, 0] + 1j * points[:, 1], np.complex128)


def as_points(positions: NDArray[np.complex128]) -> Floats:
    return np.column_stack([positions.real, positions.imag])
