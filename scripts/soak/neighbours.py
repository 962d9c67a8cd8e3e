"""How long one user waits for exact pictures while other clients of the same server misbehave."""

import asyncio
import itertools
import multiprocessing
import time
from contextlib import suppress

import grpc
import numpy as np
import psutil

from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire import limits
from scripts.bench.rows import Row
from scripts.soak.setting import User
from tests.servers import ServerProcess

_OPTIONS = [*limits.GRPC_OPTIONS, ("grpc.use_local_subchannel_pool", 1)]


def _stub(address):
    return FacesStub(grpc.aio.insecure_channel(address, _OPTIONS))


def _requests(changes):
    """Endless credit, and new weights for every canvas."""
    for turn in itertools.count():
        value = np.float32(turn % 1000).tobytes()
        canvases = [
            pb.CanvasRequest(
                canvas=number % limits.CANVASES,
                model=None if turn else pb.ModelChoice(),
                weights=pb.Weights(values=value, indices=[0]),
            )
            for number in range(changes)
        ]
        yield pb.LiveRequest(credit=1 << 20, canvases=canvases)


async def _deaf(address, ready, rank):
    """It asks for frames and batches without end, and reads none."""
    stub = _stub(address)
    batch = stub.RenderBatches(pb.RenderRequest(weights=bytes(4 * rank * 5000)))
    live = stub.Live()
    ready.set()
    for request in _requests(limits.CANVASES):
        for change in request.canvases:
            change.model.SetInParent()  # so that every frame is a whole picture
        await live.write(request)
        await asyncio.sleep(0.01)
    batch.cancel()


async def _flood(address, ready, _, changes=1):
    live = _stub(address).Live(_requests(changes))
    ready.set()
    async for _ in live:
        pass


async def _heavy_flood(address, ready, rank):
    await _flood(address, ready, rank, limits.LIVE_REQUEST_CHANGES)


async def _idle(address, ready, _):
    streams = [_stub(address).Live() for _ in range(500)]
    for live in streams:
        await live.write(next(_requests(1)))
        await live.read()
    ready.set()
    await asyncio.Event().wait()


def _misbehave(behaviour, *arguments):
    with suppress(KeyboardInterrupt):
        asyncio.run(behaviour(*arguments))


def _p95_ms(user):
    waits = []
    for _ in range(300):
        weights = user.model.random(user.random)
        began = time.perf_counter()
        user.canvas.show(weights)
        user.canvas.settle()
        waits.append(time.perf_counter() - began)
        time.sleep(0.02)
    return np.percentile(waits, 95) * 1e3


def rows(setting):
    context = multiprocessing.get_context("spawn")
    kinds = {
        "a client that stops reading": [_deaf],
        "a flood of small requests": [_flood],
        "a flood of the largest requests": [_heavy_flood],
        "500 idle streams": [_idle],
        "all of them": [_deaf, _flood, _heavy_flood, _idle],
    }
    with ServerProcess(setting.models) as process, User(process.address) as user:
        quiet = _p95_ms(user)
        yield Row("Exact picture, p95: quiet", setting.case, quiet, "ms")
        for name, behaviours in kinds.items():
            others = []
            try:
                for behaviour in behaviours:
                    ready = context.Event()
                    arguments = behaviour, process.address, ready, user.model.rank
                    others.append(context.Process(target=_misbehave, args=arguments))
                    others[-1].start()
                    assert ready.wait(120)
                time.sleep(1)
                p95 = _p95_ms(user)
                assert all(other.is_alive() for other in others), "a neighbour gave up early"
                memory = psutil.Process(process.process.pid).memory_info().rss / 1e6
            finally:
                for other in others:
                    other.kill()
                    other.join()
            setting.check(user.canvas.image, user.canvas.weights)
            measure = f"Exact picture, p95: beside {name} (server {memory:.0f} MB)"
            yield Row(measure, setting.case, p95, "ms", at_most=round(max(2 * quiet, 50)))
