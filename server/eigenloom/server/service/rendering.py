"""Render requests: checked, cut into batches, and made into replies."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.space import Space, scaled_size
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits, pictures
from eigenloom.wire.weights import is_stretch, unpack_rows

REPLY_BYTES = 64 << 20

# A batch reads every eigenvector once, so it should hold enough faces to make that worth while.
_BATCH_FACES = 256
_FEWEST_FACES = 4  # but a short job is still shared among the cores
_WORKING_BYTES = 256 << 20  # in all the batches of one call that are being made
# A message is copied several times. Small copies stay in cache, and reuse their memory.
_REPLY_AIM = 1 << 19


@dataclass(frozen=True, eq=False)
class RenderJob:
    space: Space
    weights: Floats  # (n, rank)
    stretch: bool
    encoding: int
    height: int

    @classmethod
    def of(cls, request: pb.RenderRequest, space: Space) -> "RenderJob":
        data = request.weights
        if len(data) > limits.REQUEST_WEIGHT_BYTES:
            raise InvalidInputError(
                f"One request may hold {limits.REQUEST_WEIGHT_BYTES // (4 * space.rank)} faces of "
                "this model. Send the rest in further requests."
            )
        weights = unpack_rows(data, space.rank)
        return cls(space, weights, is_stretch(request.tone), request.encoding, request.height)

    def whole(self) -> "RenderJob":
        """Return the job, having checked that it fits one reply."""
        most = max(1, REPLY_BYTES // self.space.size)
        if len(self.weights) > most:
            raise InvalidInputError(
                f"One reply holds {most} faces of this model, not {len(self.weights)}. "
                "Call RenderBatches."
            )
        return self

    def batches(self, at_once: int) -> Iterator["RenderJob"]:
        """Cut the job into equal batches, of which `at_once` will be made side by side."""
        most = max(1, min(_BATCH_FACES, _WORKING_BYTES // (at_once * self.space.size)))
        rounds = max(1, math.ceil(len(self.weights) / (at_once * most)))
        size = max(math.ceil(len(self.weights) / (at_once * rounds)), min(most, _FEWEST_FACES))
        for first in range(0, len(self.weights), size):
            yield replace(self, weights=self.weights[first : first + size])

    def reply(self) -> pb.RenderReply:
        return self._packed(*self._drawn())

    def replies(self) -> Iterable[pb.RenderReply]:
        """Do the batch's work, and return it as small replies."""
        stack, clipped = self._drawn()
        size = max(1, _REPLY_AIM // stack[0].size)
        parts = (slice(first, first + size) for first in range(0, len(stack), size))
        replies = (self._packed(stack[part], clipped[part]) for part in parts)
        # Raw pictures need only copying, which is quickest just before each is sent.
        return replies if self.encoding == pb.ENCODING_RAW and not self.height else list(replies)

    def _drawn(self) -> tuple[Pixels, Floats]:
        space = self.space.miniature(self.height) if self.height else self.space
        return space.render(self.weights, stretch=self.stretch)

    def _packed(self, stack: Pixels, clipped: Floats) -> pb.RenderReply:
        packed, shape = [], self.space.shape
        for picture in map(self._scaled, stack):
            packed.append(pictures.encode(picture, self.encoding))
            shape = picture.shape
        return pb.RenderReply(pictures=packed, shape=shape, clipped=clipped.tolist())

    def _scaled(self, picture: Pixels) -> Pixels:
        if not 0 < self.height < len(picture):
            return picture
        size = scaled_size(self.space.shape, self.height)
        scaled = Image.fromarray(picture).resize(size, Image.Resampling.HAMMING, reducing_gap=2)
        return np.asarray(scaled)
