"""Weight vectors on the wire: checked, whole or as changes, and lines between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.v1 import faces_pb2 as pb

Tone: TypeAlias = Literal["natural", "stretch"]

# Every pixel has clipped long before this, and float32 sums of such weights cannot overflow.
_LARGEST = 1e15


def pack_tone(tone: str) -> "pb.Tone.ValueType":
    if tone not in ("natural", "stretch"):
        raise InvalidInputError(f"There is no tone {tone!r}: choose 'natural' or 'stretch'.")
    return pb.TONE_STRETCH if tone == "stretch" else pb.TONE_NATURAL


def is_stretch(tone: int) -> bool:
    if tone not in (pb.TONE_NATURAL, pb.TONE_STRETCH):
        raise InvalidInputError(f"There is no tone {tone}.")
    return tone == pb.TONE_STRETCH


def checked(weights: object, rank: int) -> Floats:
    """Return a float32 copy of (rank,) or (n, rank) weights that is safe to render."""
    try:
        values = np.asarray(weights)
        if values.dtype.kind != "f":
            values = values.astype(float, casting="unsafe" if values.dtype == object else "safe")
    except (TypeError, ValueError, OverflowError):
        raise InvalidInputError("Weights must be numbers, in rows of equal length.") from None
    if values.ndim not in (1, 2):
        raise InvalidInputError(
            f"Weights must be a vector or rows of them, not shape {values.shape}."
        )
    if values.shape[-1] != rank:
        raise InvalidInputError(
            f"The model has {rank} eigenvectors, but {values.shape[-1]} weights were given."
        )
    if not float(np.abs(values).max(initial=0)) <= _LARGEST:  # also true of NaN
        for *row, column in np.argwhere(~np.isfinite(values))[:1]:
            where = f" of row {row[0] + 1}" if row else ""
            raise InvalidInputError(
                f"Weight {column + 1}{where} is {values[(*row, column)]}: weights must be finite."
            )
        # Shrinking a whole vector keeps the side to which each pixel clips.
        values = values / np.maximum(np.abs(values).max(-1, keepdims=True) / _LARGEST, 1)
    return values.astype(np.float32)


def checked_vector(weights: object, rank: int) -> Floats:
    """As `checked`, where only one face will do."""
    values = checked(weights, rank)
    if values.ndim != 1:
        raise InvalidInputError(f"Give one vector of weights here, not {len(values)} rows.")
    return values


def pack_rows(weights: Floats) -> bytes:
    return weights.astype("<f4", copy=False).tobytes()


def unpack_rows(data: bytes, rank: int) -> Floats:
    """Return checked (n, rank) weights."""
    if len(data) % (4 * rank):
        raise InvalidInputError(
            f"The model has {rank} eigenvectors, but {len(data) / 4:g} weights were given."
        )
    return checked(np.frombuffer(data, "<f4").reshape(-1, rank), rank)


def pack_changes(old: Floats, new: Floats) -> pb.Weights:
    """Return the shorter way to turn `old` into `new`."""
    changed = np.flatnonzero(old != new)
    index_bytes = 1 if len(new) <= 128 else 2
    if len(changed) * (4 + index_bytes) + 2 < len(new) * 4:
        return pb.Weights(values=pack_rows(new[changed]), indices=changed.tolist())
    return pb.Weights(values=pack_rows(new))


def unpack_changes(old: Floats, changes: pb.Weights) -> Floats:
    """Return `old` with the changes, checked."""
    data, indices = changes.values, changes.indices
    if len(data) % 4 or (indices and len(data) != 4 * len(indices)):
        raise InvalidInputError(f"{len(data)} bytes of weights came with {len(indices)} indices.")
    if not data:
        return old
    values = np.frombuffer(data, "<f4")
    if not indices:
        return checked(values, len(old))
    if max(indices) >= len(old):
        raise InvalidInputError(
            f"Index {max(indices)} is past the model's {len(old)} eigenvectors."
        )
    new = old.copy()
    new[list(indices)] = values
    return checked(new, len(old))


@dataclass(frozen=True, eq=False)
class Line:
    """A line in weight space, with `start` at position 0 and `end` at position 1."""

    start: Floats  # (rank,) float32
    end: Floats  # (rank,) float32

    @cached_property
    def direction(self) -> Floats:
        return np.subtract(self.end, self.start, dtype=np.float64)

    @cached_property
    def length(self) -> float:
        return float(np.sqrt(self.direction @ self.direction))

    def at(self, position: float) -> Floats:
        """Return the checked weights at a position."""
        if not abs(position) <= _LARGEST:
            raise InvalidInputError(f"{position} is not a position on a sweep, such as 0.25.")
        return checked(self.start + position * self.direction, len(self.start))

    def steps(self, change: Floats) -> float:
        """Return how far along the line a change of weights goes."""
        return float(change @ self.direction) / self.length**2 if self.length else 0.0

    def pack(self, weights: Floats) -> pb.Line:
        """Pack the line for a canvas that is at `weights`."""
        return pb.Line(
            start=pack_changes(weights, self.start), end=pack_changes(self.start, self.end)
        )

    @classmethod
    def unpack(cls, weights: Floats, line: pb.Line) -> "Line":
        start = unpack_changes(weights, line.start)
        return cls(start, unpack_changes(start, line.end))
