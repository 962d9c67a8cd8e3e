"""Live frames: the pictures that both ends keep for a canvas, and how a frame changes them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenloom.arrays import Floats, Levels, Pixels
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import pictures, residual, spectrum

LEVEL_LIMIT = 16_000
"""Levels stop here, so that the difference of any two fits 16 bits."""

_START_OF_SCAN = b"\xff\xda"


def to_levels(picture: Floats) -> Levels:
    """Round a float32 picture, which is overwritten."""
    np.rint(picture, out=picture)
    return picture.clip(-LEVEL_LIMIT, LEVEL_LIMIT, out=picture).astype(np.int16)


def to_pixels(levels: Levels) -> tuple[Pixels, float]:
    """Return the picture to show, and the share of its values that were clipped."""
    kept = levels.clip(np.int16(0), np.int16(255))
    return kept.astype(np.uint8), np.count_nonzero(kept != levels) / levels.size


@dataclass(frozen=True, eq=False)
class Slope:
    """What the picture does along a line. The server decodes it only after it has been sent."""

    packed: pb.Spectrum
    shape: tuple[int, ...]

    @cached_property
    def picture(self) -> Floats:
        return spectrum.decode(self.packed, self.shape)


@dataclass(frozen=True, eq=False)
class Reference:
    """What the next frame of a canvas is coded against. It is the same at both ends, to the bit.

    The levels are not clipped, because a blend from a clipped picture is wrong where it clipped.
    """

    levels: Levels
    slope: Slope | None = None  # times `scale`: the change in levels from a line's start to its end
    scale: float = 0.0
    preview_head: bytes = b""

    @classmethod
    def blank(cls, shape: tuple[int, ...]) -> "Reference":
        return cls(np.broadcast_to(np.int16(0), shape))

    def blend(self, advance: float) -> Levels:
        """Return the levels after moving `advance` along the sweep."""
        if self.slope is None or not advance:
            return self.levels
        times = np.float32(advance) * np.float32(self.scale)
        return _moved(self.levels, self.slope.picture, times)

    def after(self, frame: pb.Frame) -> "Reference":
        """Return the reference that `frame` leaves."""
        if frame.preview:
            return replace(self, preview_head=frame.preview_head) if frame.preview_head else self
        shape = self.levels.shape
        levels = Reference.blank(shape).levels if frame.fresh else self.blend(frame.advance)
        if frame.HasField("correction"):
            levels = _moved(levels, spectrum.decode(frame.correction, shape), np.float32(1))
        if frame.smooth_hues and levels.ndim == 3:
            levels = _with_smooth_hues(levels)
        if frame.HasField("residual"):
            levels = levels + residual.decode(frame.residual, shape)
        if frame.HasField("sweep"):
            slope = Slope(frame.sweep.slope, shape)
            _ = slope.picture  # now, so that a damaged one is refused with its frame
            return Reference(levels, slope, frame.sweep.scale, self.preview_head)
        return replace(self, levels=levels)

    def preview(self, frame: pb.Frame) -> Pixels:
        """Return the picture in a preview frame."""
        file = (frame.preview_head or self.preview_head) + frame.preview
        return pictures.decode(file, pb.ENCODING_JPEG, self.levels.shape)

    def preview_frame(self, picture: Pixels, clipped: float) -> pb.Frame:
        file = pictures.encode(picture, pb.ENCODING_JPEG)
        head, marker, scan = file.partition(_START_OF_SCAN)
        news = b"" if head == self.preview_head else head
        return pb.Frame(preview_head=news, preview=marker + scan, clipped=clipped)

    def exact_frame(self, levels: Levels, advance: float | None) -> pb.Frame:
        """Return a frame that leads to `levels` exactly.

        `advance` says how far along the sweep they lie, or is None if they are not on it.
        """
        if advance is not None:
            blend = self.blend(advance)
            smooth = levels.ndim == 3 and _smoothing_helps(levels, blend)
            # What a slope lacks is mostly fine detail in brightness, which all colours share.
            missing = levels - (_with_smooth_hues(blend) if smooth else blend)
            left = residual.encode(missing, by_green=True)
            return pb.Frame(exact=True, advance=advance, smooth_hues=smooth, residual=left)
        change = levels - self.levels
        fresh, by_rows, by_green = min(
            [(False, False, False), (False, True, True), (True, True, True)],
            key=lambda way: residual.cost(
                levels if way[0] else change, by_rows=way[1], by_green=way[2]
            ),
        )
        left = residual.encode(levels if fresh else change, by_rows=by_rows, by_green=by_green)
        return pb.Frame(exact=True, fresh=fresh, residual=left)

    def close_frame(self, picture: Floats, advance: float, error: float) -> pb.Frame:
        """Return a frame that leads to within a root-mean-square `error` of `picture`."""
        frame = pb.Frame(advance=advance)
        missing = picture - self.blend(frame.advance)
        if np.vdot(missing, missing) > error**2 * missing.size:
            frame.correction.CopyFrom(spectrum.encode(missing, error))
        return frame


def _with_smooth_hues(levels: Levels) -> Levels:
    smooth = levels.copy()
    for colour in (0, 2):
        hue = np.pad(levels[..., colour] - levels[..., 1], 1, "edge")
        hue = hue[:-2] + hue[2:] + 2 * hue[1:-1]
        hue = hue[:, :-2] + hue[:, 2:] + 2 * hue[:, 1:-1]
        smooth[..., colour] = levels[..., 1] + ((hue + 8) >> 4)
    return smooth


def _smoothing_helps(levels: Levels, blend: Levels) -> bool:
    """Try it on every eighth run of rows. It helps a smooth face, and harms a sharp one."""
    rows = np.flatnonzero(np.arange(len(levels)) // 8 % 8 == 0)
    inner = (rows % 8 > 0) & (rows % 8 < 7)

    def hue_error(guess: Levels) -> int:
        missing = (levels[rows] - guess)[inner]
        return int(np.count_nonzero(missing[..., 0] != missing[..., 1]))

    return hue_error(_with_smooth_hues(blend[rows])) < hue_error(blend[rows])


def _moved(levels: Levels, picture: Floats, times: np.float32) -> Levels:
    moved = picture * times
    moved += levels
    return to_levels(moved)
