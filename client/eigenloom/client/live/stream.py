"""The thread that runs a connection's one Live stream, and opens it again when it breaks."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc

from eigenloom.allocator import keep_freed_memory
from eigenloom.client.channel import RETRY_SECONDS, Channel, is_passing, pause_after
from eigenloom.client.live.canvas_state import CanvasState, View
from eigenloom.client.live.stream_state import StreamState
from eigenloom.errors import EigenloomError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.integers import DamagedFrameError

# gRPC's own pings are answered by a proxy, and by a server whose Python has hung. Ours are not.
# This leaves time for a large first frame to cross a narrow link ahead of the pong.
_PONG_SECONDS = 45.0
_REFUSED_SECONDS = 2.0


class Stream:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._state = StreamState()
        self._lock = threading.RLock()
        self._to_send = threading.Condition(self._lock)
        self._arrived = threading.Condition(self._lock)
        self._listeners: dict[int, Callable[[], None]] = {}
        self._thread: threading.Thread | None = None
        self._call: Any = None
        self._broken_at: float | None = None
        self._refusal: EigenloomError | None = None  # why it broke, if trying again will not help
        self._unanswered_since: float | None = None
        self._wakes_at = 0.0  # when the sender will next look for something to send, unless told
        self._closed = False

    @property
    def connected(self) -> bool:
        return self._broken_at is None and not self._closed

    @property
    def round_trip_s(self) -> float | None:
        return self._state.link.round_trip_s

    def open(self, canvas: CanvasState, on_change: Callable[[], None] | None) -> int:
        with self._lock:
            self._check_open(None)
            number = self._state.open(canvas)
            self._to_send.notify_all()
            if on_change:
                self._listeners[number] = on_change
            if self._thread is None:
                self._thread = threading.Thread(target=self._run, name="eigenloom", daemon=True)
                self._thread.start()
        return number

    def close_canvas(self, number: int) -> None:
        with self._lock:
            self._state.close(number)
            self._listeners.pop(number, None)
            self._to_send.notify_all()
            self._arrived.notify_all()

    @contextmanager
    def changing(self, number: int) -> Iterator[float]:
        """Hold the lock while a canvas changes, yielding the time, and then tell the server."""
        with self._lock:
            self._check_open(number)
            yield (now := time.perf_counter())
            # Most moves of a sweep need nothing sent, and waking a thread costs more than they do.
            if self._state.canvases[number].asks_at(self._state.link, now) < self._wakes_at:
                self._to_send.notify_all()

    def settle(self, number: int) -> View:
        """Wait until a canvas is exact, and return that picture."""
        with self._lock:
            while True:
                self._check_open(number)
                canvas = self._state.canvases[number]
                if canvas.view and canvas.exact:
                    return canvas.view
                if error := canvas.error or self._refusal:
                    raise error
                if self._broken_at is not None:
                    self._channel.check_patience(self._broken_at)
                canvas.rest()
                self._to_send.notify_all()
                self._arrived.wait(RETRY_SECONDS)

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._call:
                self._call.cancel()
            self._to_send.notify_all()
            self._arrived.notify_all()
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()
        with self._lock:  # listeners often refer to their canvases, whose pictures are large
            self._listeners.clear()
            self._state.canvases.clear()

    def _check_open(self, number: int | None) -> None:
        if self._closed:
            raise EigenloomError("The connection is closed.")
        if number is not None and number not in self._state.canvases:
            raise EigenloomError("The canvas is closed.")

    def _run(self) -> None:
        keep_freed_memory()
        while True:
            ended = threading.Event()
            with self._lock:
                if self._closed:
                    return
                call = self._call = self._channel.stub.Live(self._requests(ended))
            error: EigenloomError | None = None
            try:
                for reply in call:
                    self._receive(reply)
            except grpc.RpcError as failure:
                error = None if is_passing(failure) else self._channel.explain(failure)
                failure.__traceback__ = None  # the call is its own exception, which makes a cycle
            except EigenloomError as damage:
                error = damage
            except Exception as damage:  # were this thread to die, `settle` would wait for ever
                error = DamagedFrameError(repr(damage))
            call.cancel()
            self._recover(ended, error)

    def _recover(self, ended: threading.Event, error: EigenloomError | None) -> None:
        """Tell every canvas that the stream broke, pause, and make ready for another."""
        with self._lock:
            ended.set()
            news = self._broken_at is None or error is not None
            since = self._broken_at = self._broken_at or time.monotonic()
            self._refusal, self._unanswered_since = error, None
            for canvas in self._state.canvases.values():
                canvas.error = error
            self._to_send.notify_all()
            self._arrived.notify_all()
        if news and not self._closed:
            self._tell(*self._listeners)
        with self._lock:
            pause = _REFUSED_SECONDS if error else pause_after(since)
            self._arrived.wait_for(lambda: self._closed, pause)
            self._state.forget_server()

    def _requests(self, ended: threading.Event) -> Iterator[pb.LiveRequest]:
        while True:
            with self._lock:
                while True:
                    if self._closed or ended.is_set():
                        return
                    now = time.perf_counter()
                    if now - (self._unanswered_since or now) > _PONG_SECONDS:
                        self._call.cancel()
                        return
                    if request := self._state.next_request(now):
                        if request.ping:
                            self._unanswered_since = self._unanswered_since or now
                        break
                    self._wakes_at = self._state.wakes_at(now)
                    self._to_send.wait(self._wakes_at - now)
            self._channel.count(sent=request.ByteSize())
            yield request

    def _receive(self, reply: pb.LiveReply) -> None:
        now, size = time.perf_counter(), reply.ByteSize()
        self._channel.count(received=size)
        with self._lock:
            returned, self._broken_at = self._broken_at is not None, None
            self._refusal = self._unanswered_since = None
            arrival = self._state.receive(reply, size, now)
        decoded = arrival.decode() if arrival else None
        with self._lock:
            if arrival and decoded is not None:
                arrival.accept(decoded)
            self._to_send.notify_all()
            self._arrived.notify_all()
        if returned:
            self._tell(*self._listeners)
        elif arrival:
            self._tell(arrival.frame.canvas)
        elif reply.HasField("failure"):
            self._tell(reply.failure.canvas)

    def _tell(self, *numbers: int) -> None:
        for number in numbers:
            if listener := self._listeners.get(number):
                try:
                    listener()
                except Exception:  # one caller's mistake must not stop every canvas
                    traceback.print_exc()
