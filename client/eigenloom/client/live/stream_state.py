"""One Live stream's rules: credit, pings and pieces. It has no socket, thread or clock."""

import math
from dataclasses import dataclass

from google.protobuf.message import DecodeError
from grpc import StatusCode

from eigenloom.client.live.canvas_state import CanvasState, Decoded
from eigenloom.client.live.link import Link
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.integers import DamagedFrameError
from eigenloom.wire.status import error_of

HEARTBEAT_SECONDS = 10.0
"""How long the stream may be idle. Proxies close idle streams, whatever HTTP/2 pings they see."""


@dataclass(frozen=True)
class Arrival:
    """A whole frame, to be decoded by `decode` and then given to its canvas by `accept`."""

    canvas: CanvasState
    frame: pb.Frame

    def decode(self) -> Decoded:
        return self.canvas.decode(self.frame)

    def accept(self, decoded: Decoded) -> None:
        self.canvas.accept(self.frame, decoded)


class StreamState:
    def __init__(self) -> None:
        self.canvases: dict[int, CanvasState] = {}
        self._last_number = 0
        self.forget_server()

    def forget_server(self) -> None:
        """Start again on a new stream."""
        self.link = Link()
        self._credit = 0  # that the server holds, or has spent on replies that are under way
        self._told_rate = 0
        self._closed: list[int] = []
        self._pieces: dict[int, bytearray] = {}
        self._pinged_at: float | None = None
        self._sent_at = -math.inf
        for canvas in self.canvases.values():
            canvas.forget_server()

    def open(self, canvas: CanvasState) -> int:
        self._last_number += 1
        self.canvases[self._last_number] = canvas
        return self._last_number

    def close(self, number: int) -> None:
        if self.canvases.pop(number, None):
            self._pieces.pop(number, None)
            self._closed.append(number)

    def wakes_at(self, now: float) -> float:
        """When `next_request` will have something new, if nothing else happens."""
        rests = (canvas.rests_at for canvas in self.canvases.values())
        return min([self._sent_at + HEARTBEAT_SECONDS, *(at for at in rests if at > now)])

    def next_request(self, now: float) -> pb.LiveRequest | None:
        changes = [pb.CanvasRequest(canvas=number, close=True) for number in self._closed]
        self._closed.clear()
        for number, canvas in self.canvases.items():
            while change := canvas.next_request(self.link, now):
                change.canvas = number
                changes.append(change)
        waiting = sum(1 for canvas in self.canvases.values() if canvas.asked or canvas.expects_keys)
        window = self.link.window + max(waiting - 1, 0)
        credit = max(window - self._credit, 0)
        # Credit rides on requests. It goes alone only when the server may be about to run out.
        in_parts = self._pieces or any(c.expects_keys for c in self.canvases.values())
        starved = waiting and credit and (in_parts or 2 * credit > window)
        ping = now >= self._sent_at + HEARTBEAT_SECONDS
        if not (changes or starved or ping):
            return None

        request = pb.LiveRequest(credit=credit, canvases=changes, ping=ping)
        rate = self.link.bytes_per_second
        if abs(rate - self._told_rate) > self._told_rate / 8:
            request.link_bytes_per_second = self._told_rate = rate
        self._credit += credit
        self._sent_at = now
        if ping and self._pinged_at is None:
            self._pinged_at = now
        return request

    def receive(self, reply: pb.LiveReply, size: int, now: float) -> Arrival | None:
        """Take a reply of `size` bytes, and return the frame that it completes, if any."""
        kind = reply.WhichOneof("kind")
        if kind == "pong" and self._pinged_at is not None:
            self.link.pong(self._pinged_at, now)
            self._pinged_at = None
        elif kind == "failure" and (canvas := self.canvases.get(reply.failure.canvas)):
            if reply.failure.id in canvas.asked:  # the requests after a refused one fail too
                code = StatusCode.__members__.get(reply.failure.code, StatusCode.UNKNOWN)
                canvas.error = error_of(code, reply.failure.message)
                canvas.asked.clear()
        elif kind in ("frame", "piece"):
            self._credit -= 1
            part = reply.frame if kind == "frame" else reply.piece
            if canvas := self.canvases.get(part.canvas):
                asked = canvas.asked.get(part.id) if kind == "frame" or reply.piece.first else None
                self.link.arrived(size, asked.sent if asked else None, reply.held_us / 1e6, now)
                frame = reply.frame if kind == "frame" else self._joined(reply.piece)
                if frame is not None:
                    self._pieces.pop(part.canvas, None)
                    return Arrival(canvas, frame)
        return None

    def _joined(self, piece: pb.Piece) -> pb.Frame | None:
        data = self._pieces.setdefault(piece.canvas, bytearray())
        if piece.first:
            data.clear()
        data += piece.data
        if len(data) > limits.MESSAGE_BYTES:
            raise DamagedFrameError("its pieces never end")
        try:
            return pb.Frame.FromString(bytes(data)) if piece.last else None
        except DecodeError as error:
            raise DamagedFrameError(error) from error
