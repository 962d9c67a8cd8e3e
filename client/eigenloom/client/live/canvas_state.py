"""One canvas's rules: what to ask the server for, and what to show meanwhile."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.live.key_frames import Keys
from eigenloom.client.live.link import Link
from eigenloom.errors import EigenloomError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.frames import Reference, to_pixels
from eigenloom.wire.weights import Line, Tone, pack_changes, pack_tone

REST_SECONDS = 0.12
"""How long the weights must stay still before the exact picture is asked for."""

# An exact frame that crosses the link this quickly is not worth a preview.
_QUICK_SECONDS = 0.03

Decoded: TypeAlias = tuple[Reference, Pixels | None]
"""The reference that a frame leaves, and its preview if it is one."""


class View:
    """A picture of some version of the weights. It is made only if someone looks."""

    def __init__(self, version: int, exact: bool, make: Callable[[], tuple[Pixels, float]]) -> None:
        self.version = version
        self.exact = exact
        self._make = make
        self._made: tuple[Pixels, float] | None = None

    def look(self) -> tuple[Pixels, float]:
        """Return the picture, and the share of it that is clipped."""
        if self._made is None:
            self._made = self._make()
            self._made[0].flags.writeable = False
        return self._made


@dataclass(frozen=True)
class Asked:
    """A request that has not been answered."""

    want: int
    version: int
    tone: Tone
    line: Line | None
    position: float | None
    sent: float


class CanvasState:
    def __init__(
        self, model: pb.ModelChoice, shape: tuple[int, ...], weights: Floats, tone: Tone
    ) -> None:
        self._model = model
        self._shape = shape
        self.weights = weights
        self.tone = tone
        self.view: View | None = None
        self._version = 0  # rises whenever the picture that is wanted changes
        self._line: Line | None = None
        self._position: float | None = None  # of the weights, if they are on the line
        self._changed_at = -math.inf
        self._from_rest = True
        self._last_id = 0
        self.forget_server()

    def forget_server(self) -> None:
        """Start again, as with a server that knows nothing of this canvas."""
        self.error: EigenloomError | None = None
        self._opened = False
        self.asked: dict[int, Asked] = {}
        self._reference = Reference.blank(self._shape)
        self._sent_weights: Floats | None = None
        self._sent_line: Line | None = None
        self._requested = (-1, False)  # the newest version asked for, and whether exactly
        self._swept: Line | None = None  # the line whose sweep was last asked for
        self._sloped: Line | None = None  # the line that the reference's slope runs along
        self._anchor: float | None = None  # where on that line the reference is
        self._reach = 0.0
        self._frame_by_frame: Line | None = None  # a line that the server could not sweep
        self._keys: Keys | None = None
        self._keys_after = 0  # key frames that answer an earlier request have been cut short

    @property
    def exact(self) -> bool:
        return self.view is not None and self.view.exact and self.view.version == self._version

    @property
    def expects_keys(self) -> bool:
        return self._keys is not None and self._keys.more_to_come

    # What the user does.

    def show(self, weights: Floats, tone: Tone, now: float) -> None:
        self._line = self._position = None
        self._change(weights, tone, now)

    def begin(self, line: Line) -> None:
        """Make ready to move along `line`, without moving."""
        position = line.steps(self.weights - line.start)
        aside = np.linalg.norm(line.start + position * line.direction - self.weights)
        on_line = aside <= 1e-6 * (np.linalg.norm(self.weights) + line.length)
        self._line, self._position = line, position if on_line else None

    def move(self, line: Line, position: float, now: float) -> None:
        weights = line.at(position)
        self._line, self._position = line, position
        self._change(weights, self.tone, now)
        self._blend()

    def rest(self) -> None:
        """Ask for the exact picture without waiting to see whether the weights move again."""
        self._changed_at = -math.inf

    def _change(self, weights: Floats, tone: Tone, now: float) -> None:
        if self.error and not self._opened:  # the cause may have passed
            self.forget_server()
        if tone != self.tone:
            self._anchor = self._frame_by_frame = self._keys = None
        elif np.array_equal(weights, self.weights):
            return
        self._from_rest = self.exact and now - self._changed_at > REST_SECONDS
        self.weights, self.tone, self._changed_at = weights, tone, now
        self._version += 1

    # What goes to the server.

    @property
    def rests_at(self) -> float:
        """When the exact picture will be asked for, if nothing else happens."""
        waiting = not (self.exact or self.error or self._requested == (self._version, True))
        return self._changed_at + REST_SECONDS if waiting else math.inf

    def asks_at(self, link: Link, now: float) -> float:
        """When there will be a request to send, if nothing else happens."""
        return self.rests_at if self._want(link, now) is None else -math.inf

    def next_request(self, link: Link, now: float) -> pb.CanvasRequest | None:
        want = self._want(link, now)
        if want is None:
            return None
        self._last_id += 1
        request = pb.CanvasRequest(id=self._last_id, want=want, tone=pack_tone(self.tone))
        sent = self._sent_weights
        if sent is None:
            request.model.CopyFrom(self._model)
            sent = np.zeros_like(self.weights)
        line, position, version = self._line, self._position, self._version
        if want == pb.WANT_SWEEP:
            assert line is not None
            if position is None:  # the sweep's picture will not be the canvas's
                position, version = min(max(line.steps(self.weights - line.start), 0), 1), -1
            self._swept, self._requested = line, (-1, False)
        else:
            self._requested = (version, want == pb.WANT_EXACT)

        point = self.weights if line is None or position is None else line.at(position)
        at_point = want == pb.WANT_SWEEP or np.array_equal(point, self.weights)
        if line is not None and position is not None and at_point:
            if line is not self._sent_line:
                request.line.CopyFrom(line.pack(sent))
                self._sent_line = line
            request.position, self._sent_weights = position, point
        else:
            request.weights.CopyFrom(pack_changes(sent, self.weights))
            self._sent_weights = self.weights
        if want == pb.WANT_SWEEP or request.HasField("line") or request.HasField("weights"):
            self._keys_after = self._last_id
            if self._keys:
                self._keys.cut_short = True
        self.asked[self._last_id] = Asked(want, version, self.tone, line, position, now)
        return request

    def _want(self, link: Link, now: float) -> "pb.Want.ValueType | None":
        if self.error or len(self.asked) > link.window:
            return None
        sweeping = self._line is not None and self._line is not self._frame_by_frame
        if keys := self._keys_here():
            sweeping = self._position is not None and keys.covers(self._position)
        elif sweeping and self._needs_sweep():
            return pb.WANT_SWEEP
        if now >= self.rests_at:
            return pb.WANT_EXACT
        if self.exact or self._requested[0] == self._version or len(self.asked) == link.window:
            return None
        if sweeping and self._position is not None:
            return None
        quick = math.prod(self._shape) / 2 < link.bytes_per_second * _QUICK_SECONDS
        return pb.WANT_EXACT if quick and self._from_rest and not self._line else pb.WANT_PREVIEW

    def _keys_here(self) -> Keys | None:
        """Return the key frames of the line that the canvas is on, if it has any."""
        keys = self._keys
        return keys if keys and keys.line is self._line is self._swept else None

    def _needs_sweep(self) -> bool:
        if self._swept is not self._line:
            return True
        if self._position is None or any(a.want == pb.WANT_SWEEP for a in self.asked.values()):
            return False
        if self._sloped is not self._line or self._anchor is None:
            return not self.exact
        return abs(self._position - self._anchor) > 1.05 * self._reach

    # What comes back.

    def decode(self, frame: pb.Frame) -> Decoded:
        """Do the slow part of taking a frame. It needs no lock: only `accept` changes its input."""
        preview = self._reference.preview(frame) if frame.preview else None
        return self._reference.after(frame), preview

    def accept(self, frame: pb.Frame, decoded: Decoded) -> None:
        reference, preview = decoded
        self._reference, self._opened = reference, True
        asked = self.asked.get(frame.id)
        self.asked = {id_: later for id_, later in self.asked.items() if id_ > frame.id}
        if preview is not None and frame.HasField("key"):
            self._accept_key(frame, preview, asked)
            return
        if asked is None:
            return
        if preview is not None:
            if asked.want == pb.WANT_SWEEP and asked.tone == self.tone:
                self._frame_by_frame = asked.line
            clipped = frame.clipped
            self._offer(View(asked.version, False, lambda: (preview, clipped)))
            return
        if frame.HasField("sweep"):
            self._sloped, self._reach = asked.line, frame.sweep.reach
        on_slope = asked.line is self._sloped and asked.tone == self.tone
        offset = frame.sweep.offset
        self._anchor = asked.position + offset if on_slope and asked.position is not None else None
        self._offer(View(asked.version, frame.exact, lambda: to_pixels(reference.blend(-offset))))
        self._blend()

    def _accept_key(self, frame: pb.Frame, picture: Pixels, asked: Asked | None) -> None:
        if asked and asked.line and asked.tone == self.tone:
            self._keys = Keys(asked.line, frame.id)
            self._keys.cut_short = frame.id < self._keys_after
        if self._keys and self._keys.request_id == frame.id:
            self._keys.add(frame.key, picture, frame.clipped)
            self._blend()

    def _blend(self) -> None:
        if keys := self._keys_here():
            if self._position is not None and keys.covers(self._position):
                self._offer(View(self._version, False, keys.picture_at(self._position)))
        elif self._line is self._sloped and self._position is not None and self._anchor is not None:
            reference, advance = self._reference, self._position - self._anchor
            if abs(advance) <= 3 * self._reach:
                self._offer(View(self._version, False, lambda: to_pixels(reference.blend(advance))))

    def _offer(self, view: View) -> None:
        """Show `view` unless it is of older weights, or a step back from exact."""
        shown = (0, False) if self.view is None else (self.view.version, self.view.exact)
        if (view.version, view.exact) >= shown:
            self.view = view
