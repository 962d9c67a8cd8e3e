"""Do two replicas carry twice the load of one?

Each replica has a core to itself. The load is cheap to ask for and dear to make, batches of
JPEGs that are just too tall for a miniature, so that the client and nginx take little from those
cores.
"""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from eigenloom.client.channel import open_channel
from eigenloom.v1 import faces_pb2 as pb
from scripts.bench.rows import Row
from scripts.bench.traffic import cpu_seconds

_SECONDS = 8


def _faces_per_second(stub, request, pids):
    """Return the rate by the clock, and the cores that the replicas got."""

    def pull(_):
        faces = 0
        while time.monotonic() < began + _SECONDS:
            faces += len(stub.Render(request).pictures)
        return faces

    began, cpu = time.monotonic(), sum(map(cpu_seconds, pids))
    with ThreadPoolExecutor(8) as pool:
        faces = sum(pool.map(pull, range(8)))
    seconds = time.monotonic() - began
    return faces / seconds, (sum(map(cpu_seconds, pids)) - cpu) / seconds


def rows(setting):
    weights = np.asarray(setting.model.profiles[:32], "<f4").tobytes()
    request = pb.RenderRequest(weights=weights, encoding=pb.ENCODING_JPEG, height=130)
    with setting.deployment() as deployment:
        pids = [replica.process.pid for replica in deployment.replicas]
        for pid, core in zip(pids, sorted(os.sched_getaffinity(0))[:2], strict=True):
            for thread in psutil.Process(pid).threads():
                os.sched_setaffinity(thread.id, {core})
        channel, stub = open_channel(deployment.invitation)
        with channel:
            two, cores_of_two = _faces_per_second(stub, request, pids)
            deployment.replicas[1].kill()
            one, cores_of_one = _faces_per_second(stub, request, pids[:1])
    measure = f"Two replicas, which got {cores_of_two:.2f} cores"
    peer = f"one, which got {cores_of_one:.2f}"
    yield Row(measure, setting.case, two, "faces/s", peer, one, at_least=1.7, more_is_better=True)
