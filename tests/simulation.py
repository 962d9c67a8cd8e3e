"""The client's and the server's live rules, joined by a simulated link and clock."""

import heapq
import itertools

from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream_state import StreamState
from eigenloom.server.service.live.session import Session
from eigenloom.server.service.live.slopes import Slopes
from eigenloom.v1 import faces_pb2 as pb

TICK = 0.002


class Simulation:
    def __init__(self, model, round_trip=0.0, bytes_per_second=1e9):
        self.model, self.now = model, 0.0
        self.client = StreamState()
        self.up_bytes = self.down_bytes = self.replies = 0
        self._delay, self._rate = round_trip / 2, bytes_per_second
        self._order = itertools.count()
        self.reconnect()

    def reconnect(self):
        self.client.forget_server()
        self._server = Session(lambda _: self.model, Slopes())
        self._flying, self._free_at = [], {pb.LiveRequest: 0.0, pb.LiveReply: 0.0}

    def open(self, weights):
        canvas = CanvasState(pb.ModelChoice(), self.model.space.shape, weights, "natural")
        self.client.open(canvas)
        return canvas

    def run(self, seconds):
        end = self.now + seconds
        while self.now < end:
            self._tick()

    def until(self, condition):
        """Return how long it took."""
        began = self.now
        while not condition():
            assert self.now - began < 30, "the stream has stalled"
            self._tick()
        return self.now - began

    def _tick(self):
        while self._flying and self._flying[0][0] <= self.now:
            *_, kind, data = heapq.heappop(self._flying)
            if kind is pb.LiveRequest:
                self._server.receive(kind.FromString(data), self.now)
            elif arrival := self.client.receive(kind.FromString(data), len(data), self.now):
                arrival.accept(arrival.decode())
        if request := self.client.next_request(self.now):
            self.up_bytes += self._send(request)
        while True:
            if not (reply := self._server.next_reply(self.now)):
                if not (job := self._server.next_order()):
                    break
                reply = self._server.deliver(*job, *job[0].painter.paint(job[1]), self.now)
            if reply:
                self.down_bytes += self._send(reply)
                self.replies += 1
        self.now += TICK

    def _send(self, message):
        kind, data = type(message), message.SerializeToString()
        self._free_at[kind] = max(self._free_at[kind], self.now) + len(data) / self._rate
        heapq.heappush(
            self._flying, (self._free_at[kind] + self._delay, next(self._order), kind, data)
        )
        return len(data)
