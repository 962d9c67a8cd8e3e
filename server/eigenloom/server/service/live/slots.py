"""What a live client has asked for: the newest request of each canvas, and nothing older."""

from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.key_frames import key_positions
from eigenloom.server.space.space import Space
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
    key: pb.Key | None = None  # set on each key frame of a sweep that is not linear


class Slots:
    """One canvas's weights and line, and the orders that are waiting for it."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._weights: Floats = np.zeros(space.rank, np.float32)
        self._keys: deque[Order] = deque()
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

        if want == pb.WANT_SWEEP or place == "weights" or line is not self._line:
            self._keys.clear()
        self._weights, self._line = weights, line
        if want == pb.WANT_SWEEP:
            self._sweep, self._picture = order, None
        else:
            self._picture = order

    @property
    def waiting(self) -> Order | None:
        """The order to fill next. A sweep goes first: a drag is waiting for it."""
        return self._sweep or self._picture

    @property
    def has_keys(self) -> bool:
        """Are key frames left to send, once nothing else is waiting?"""
        return bool(self._keys)

    def take(self) -> Order:
        if order := self._sweep:
            self._sweep = None
            first, *others = self._as_keys(order) or [order]
            self._keys = deque(others)
            return first
        if order := self._picture:
            self._picture = None
            return order
        return self._keys.popleft()

    def _as_keys(self, sweep: Order) -> list[Order]:
        line = sweep.line
        assert line is not None
        if sweep.stretch or self._space.is_linear(line.direction):
            return []
        positions = key_positions(self._space, line.start, line.end, sweep.position)
        span = {"low": min(positions, default=0), "high": max(positions, default=0)}
        return [
            replace(sweep, weights=line.at(at), key=pb.Key(position=at, **span)) for at in positions
        ]
