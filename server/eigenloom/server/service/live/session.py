"""One live stream's rules: slots, credit and pacing. It has no socket and no clock."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from eigenloom.errors import EigenloomError, InvalidInputError
from eigenloom.server.service.live.painter import Painter
from eigenloom.server.service.live.slopes import Slopes
from eigenloom.server.service.live.slots import Order, Slots
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.frames import Reference
from eigenloom.wire.status import code_of

PIECE_SECONDS = 0.04
"""How long one piece of an exact frame may hold the link."""

_SMALLEST_PIECE = 1024
_NOTICES = 256


@dataclass
class _Unsent:
    """The rest of an exact frame that goes in pieces."""

    order: Order
    data: memoryview
    painter: Painter
    first: bool = True


@dataclass(eq=False)
class LiveCanvas:
    number: int
    slots: Slots
    painter: Painter
    unsent: _Unsent | None = None


class Session:
    """Call `receive` with each request. Send what `next_reply` gives; when it gives nothing, paint
    what `next_order` gives, and send what `deliver` makes of the frame."""

    def __init__(self, find: Callable[[pb.ModelChoice], FaceModel], slopes: Slopes) -> None:
        self.heard_at = 0.0
        self._find = find
        self._slopes = slopes
        self._canvases: dict[int, LiveCanvas] = {}
        self._notices: deque[pb.LiveReply] = deque(maxlen=_NOTICES)
        self._credit = 0
        self._link_rate = 0
        self._link_free_at = 0.0
        self._owed = 0  # bytes of previews that have overtaken the pieces now waiting

    def receive(self, request: pb.LiveRequest, now: float) -> None:
        self.heard_at = now
        self._credit += request.credit
        self._link_rate = request.link_bytes_per_second or self._link_rate
        if request.ping:
            self._notices.append(pb.LiveReply(pong=True))
        for change in request.canvases:
            try:
                self._apply(change, now)
            except EigenloomError as error:
                failure = pb.Failure(
                    canvas=change.canvas, id=change.id, code=code_of(error).name, message=str(error)
                )
                self._notices.append(pb.LiveReply(failure=failure))

    def _apply(self, request: pb.CanvasRequest, now: float) -> None:
        number = request.canvas
        canvas = self._canvases.get(number)
        if request.close:
            self._canvases.pop(number, None)
            return
        if request.HasField("model"):
            if canvas is None and len(self._canvases) >= limits.CANVASES:
                raise InvalidInputError(
                    f"A connection may have {limits.CANVASES} canvases open. Close one first."
                )
            model = self._find(request.model)
            painter = Painter(model, self._slopes, Reference.blank(model.space.shape))
            canvas = LiveCanvas(number, Slots(model.space), painter)
        elif canvas is None:
            raise InvalidInputError(
                f"Canvas {number} is not open: its first request needs a model."
            )
        canvas.slots.put(request, now)
        canvas.unsent = None
        self._canvases[number] = canvas

    def close(self) -> None:
        """Let go of every canvas's pictures."""
        self._canvases.clear()

    def next_reply(self, now: float) -> pb.LiveReply | None:
        """Return a reply that needs no painting, if one is due."""
        if self._notices:
            return self._notices.popleft()
        due = self.next_piece_at
        if due is None:
            return None
        busy = now < due or any(canvas.slots.waiting for canvas in self._canvases.values())
        # Moving canvases go first, but one at rest still gets half of the link.
        if busy and self._owed < self._piece_bytes:
            return None
        return self._piece(next(c for c in self._canvases.values() if c.unsent), now)

    @property
    def next_piece_at(self) -> float | None:
        """When the link has room for a piece that is waiting."""
        if self._credit and any(canvas.unsent for canvas in self._canvases.values()):
            return self._link_free_at
        return None

    def next_order(self) -> tuple[LiveCanvas, Order] | None:
        """Take a waiting order, if there is credit for its frame. Canvases take turns."""
        if not self._credit:
            return None
        canvases = self._canvases.values()
        canvas = next((c for c in canvases if c.slots.waiting), None)
        if canvas is None and self.next_piece_at is None:
            canvas = next((c for c in canvases if c.slots.has_keys), None)
        if canvas is None:
            return None
        self._canvases[canvas.number] = self._canvases.pop(canvas.number)
        return canvas, canvas.slots.take()

    def deliver(
        self, canvas: LiveCanvas, order: Order, frame: pb.Frame, painter: Painter, now: float
    ) -> pb.LiveReply | None:
        """Return the reply that carries a painted frame, unless it must wait or is not wanted."""
        if self._canvases.get(canvas.number) is not canvas:
            return None
        frame.canvas, frame.id = canvas.number, order.id
        size = frame.ByteSize()
        if frame.exact and self._link_rate and size > self._piece_bytes:
            if not canvas.slots.waiting:
                canvas.unsent = _Unsent(order, memoryview(frame.SerializeToString()), painter)
            return None
        canvas.painter = painter
        if frame.preview and self.next_piece_at is not None:
            self._owed += size
        self._spend(size, now)
        return pb.LiveReply(frame=frame, held_us=_held_us(order, now))

    def _piece(self, canvas: LiveCanvas, now: float) -> pb.LiveReply:
        unsent = canvas.unsent
        assert unsent is not None
        size, self._owed = max(self._piece_bytes, self._owed), 0
        data, rest = unsent.data[:size], unsent.data[size:]
        piece = pb.Piece(
            canvas=canvas.number,
            id=unsent.order.id,
            data=bytes(data),
            first=unsent.first,
            last=not rest,
        )
        unsent.data, unsent.first = rest, False
        if piece.last:
            canvas.painter, canvas.unsent = unsent.painter, None
        self._spend(len(data), now)
        return pb.LiveReply(piece=piece, held_us=_held_us(unsent.order, now) if piece.first else 0)

    @property
    def _piece_bytes(self) -> int:
        return max(_SMALLEST_PIECE, int(self._link_rate * PIECE_SECONDS))

    def _spend(self, size: int, now: float) -> None:
        self._credit -= 1
        if self._link_rate:
            # A low estimate must not run up a debt while credit keeps the link short of full.
            self._link_free_at = now + min(size / self._link_rate, 4 * PIECE_SECONDS)


def _held_us(order: Order, now: float) -> int:
    return min(int((now - order.received) * 1e6), 2**32 - 1)
