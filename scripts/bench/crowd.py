"""Many clients at once, each on a connection of its own, each making gesture after gesture.

They run the library's own rules, and decode every frame. They leave out only the 90 blends of a
drag, which never reach the server and which real clients would draw on their own machines.
"""

import asyncio
import gc
import random
import resource
import time

import grpc
import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream_state import StreamState
from eigenloom.server.space.model_file import load_model
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire import limits
from eigenloom.wire.invitations import OWN_NAME, Invitation
from eigenloom.wire.weights import Line
from scripts.bench.cases import DRAG, FRAME_SECONDS, PAPER, REST_SECONDS, Gesture, pictures
from scripts.bench.rows import Row
from scripts.bench.traffic import cpu_seconds
from scripts.bench.transport import MeasuredServer, certificate
from tests.pictures import assert_same_picture

_DRAG_SECONDS = len(DRAG) * FRAME_SECONDS
_GESTURE_SECONDS = _DRAG_SECONDS + REST_SECONDS
_MOST_MOVING = 1000  # the clients share the machine, and more would measure only them
_OPTIONS = [*limits.GRPC_OPTIONS, ("grpc.use_local_subchannel_pool", 1)]


class Client:
    def __init__(self, invitation, model, seed):
        self._model, self._random = model, random.Random(seed)
        address, metadata = str(invitation.address), []
        if own := certificate():
            root = grpc.ssl_channel_credentials(own.chain.read_bytes())
            options = [*_OPTIONS, ("grpc.ssl_target_name_override", OWN_NAME)]
            self._channel = grpc.aio.secure_channel(address, root, options)
            metadata.append(("authorization", f"Bearer {invitation.token}"))
        else:
            self._channel = grpc.aio.insecure_channel(address, _OPTIONS)
        self._call = FacesStub(self._channel).Live(metadata=metadata)
        self._state = StreamState()
        face = self._random.choice(model.profiles)
        self.canvas = CanvasState(pb.ModelChoice(), model.space.shape, face, "natural")
        self._state.open(self.canvas)

    async def exchange(self):
        """Send what is due, and read until every request has been answered."""
        while True:
            if request := self._state.next_request(time.perf_counter()):
                await self._call.write(request)
            if not self.canvas.asked:
                return
            reply = await self._call.read()
            if arrival := self._state.receive(reply, reply.ByteSize(), time.perf_counter()):
                arrival.accept(arrival.decode())

    async def gestures(self, start, count):
        """Return each wait from release to the exact frame, counted from when release was due."""
        waits = []
        for turn, slider in enumerate(self._random.sample(range(1, 101), count)):
            due = start + turn * _GESTURE_SECONDS
            await asyncio.sleep(due - time.perf_counter())
            gesture = Gesture.on(self._model, self.canvas.weights, slider)
            line = Line(gesture.start, gesture.end)
            self.canvas.begin(line)
            await self.exchange()
            await asyncio.sleep(due + _DRAG_SECONDS - time.perf_counter())
            self.canvas.move(line, gesture.positions[-1], time.perf_counter())
            self.canvas.rest()
            await self.exchange()
            self.canvas.view.look()
            assert self.canvas.exact
            waits.append(time.perf_counter() - due - _DRAG_SECONDS)
        return waits

    async def close(self):
        await self._channel.close()


async def _crowd(process, model, size, count):
    clients = []
    for seed in range(size):
        clients.append(Client(Invitation.parse(process.way_in()), model, seed))
        await clients[-1].exchange()
    gc.collect()
    gc.freeze()
    began, cpu = time.perf_counter() + 0.5, cpu_seconds(process.process.pid)
    spread = _GESTURE_SECONDS * max(size / _MOST_MOVING, 1)
    starts = began + np.random.default_rng(0).uniform(0, spread, size)
    waits = await asyncio.gather(*map(Client.gestures, clients, starts, [count] * size))
    cpu = cpu_seconds(process.process.pid) - cpu
    server = psutil.Process(process.process.pid)
    assert sum(c.status == "ESTABLISHED" for c in server.net_connections()) == size
    memory = server.memory_info().rss
    for client in clients:
        assert_same_picture(client.canvas.view.look()[0], pictures(model, client.canvas.weights)[0])
        await client.close()
    return np.ravel(waits), memory, cpu / (size * count)


def _measured(path, size, count):
    """Return the p95 wait in ms, the server's memory in MB, and its CPU for a gesture in ms."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most, 4 * size + 1000), most))
    with MeasuredServer(path) as process, threadpool_limits(1):
        waits, memory, cpu = asyncio.run(_crowd(process, load_model(path), size, count))
    return np.percentile(waits, 95) * 1e3, memory / 1e6, cpu * 1e3


def rows(case=PAPER, size=1000, count=12):
    p95, memory, cpu = _measured(case.path, size, count)
    crowd = f"{size:,} clients"
    yield Row(f"{crowd}: release to exact frame, p95", case, p95, "ms", at_most=150)
    yield Row(f"{crowd}: server memory", case, memory, "MB", at_most=1000)
    yield Row(f"{crowd}: server CPU for a gesture", case, cpu, "ms")


def growth_rows(path, sizes=(10, 100, 1000, 3000)):
    """Past a thousand, all stay connected and each makes one gesture, a thousand at a time."""
    for size in sizes:
        p95, memory, cpu = _measured(path, size, 2 if size <= _MOST_MOVING else 1)
        case = f"{size:,} clients"
        yield Row("Release to exact frame, p95", case, p95, "ms", at_most=150)
        yield Row("Server memory", case, memory, "MB")
        yield Row("Server CPU for a gesture", case, cpu, "ms")
