"""What a live client has asked for: the newest request of each canvas, and nothing older."""

from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.weights import Line, is_stretch, unpack_changes


@dataclass(frozen=True, eq=False)
class Order:
    """One frame to make. It is complete in itself, so it can be made on any thread."""

    id: int
    want: int
    weights: Floats
    stretch: bool
    line: Line | None
    position: float
    received: float  # seconds, on the stream's clock


class Slots:
    """One canvas's weights and line, and the two orders that may be waiting for it."""

    def __init__(self, rank: int) -> None:
        self._weights: Floats = np.zeros(rank, np.float32)
        self._line: Line | None = None
        self._sweep: Order | None = None
        self._picture: Order | None = None

    def put(self, request: pb.CanvasRequest, now: float) -> None:
        """Replace what is waiting. A bad request raises, and changes nothing."""
        want, place = request.want, request.WhichOneof("place")
        if want not in (pb.WANT_EXACT, pb.WANT_PREVIEW, pb.WANT_SWEEP):
            raise InvalidInputError(f"There is no kind of frame {want}.")
        if want == pb.WANT_SWEEP and place != "position":
            raise InvalidInputError("A sweep needs a position on its line.")
        line = Line.unpack(self._weights, request.line) if request.HasField("line") else self._line
        if place != "position":
            weights = unpack_changes(self._weights, request.weights)
        elif line is None:
            raise InvalidInputError("A position came for a canvas that has no line.")
        else:
            weights = line.at(request.position)
        stretch = is_stretch(request.tone)
        order = Order(request.id, want, weights, stretch, line, request.position, now)

        self._weights, self._line = weights, line
        if want == pb.WANT_SWEEP:
            self._sweep, self._picture = order, None
        else:
            self._picture = order

    @property
    def waiting(self) -> Order | None:
        """The order to fill next. A sweep goes first: a drag is waiting for it."""
        return self._sweep or self._picture

    def take(self) -> Order:
        order = self.waiting
        assert order is not None
        if order is self._sweep:
            self._sweep = None
        else:
            self._picture = None
        return order
