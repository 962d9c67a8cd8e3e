"""Replicas that are killed, restarted and frozen under their clients."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import numpy as np
import psutil
import pytest

from eigenloom.client import ServerUnavailableError
from scripts.bench.rows import Row
from scripts.soak.setting import User
from tests.pictures import assert_same_picture, true_picture
from tests.servers import ServerProcess, eventually


def kill(setting, count=100, by=signal.SIGKILL):
    """Every user makes a gesture a second, and a script renders, as a replica is killed."""

    def work(user):
        seen = []
        for _ in range(6):
            time.sleep(user.random.uniform(0.5, 1.5))
            began = time.monotonic()
            seen.append((user.gesture(), user.canvas.weights, time.monotonic() - began))
        return seen

    with setting.deployment() as deployment, ExitStack() as stack:
        line = deployment.invitation.line()
        users = [stack.enter_context(User(line, seed)) for seed in range(count)]
        weights = np.array([users[0].model.random(seed) for seed in range(1000)])
        # nginx gives two batches one replica each.
        batches = [users[0].model.stream(weights) for _ in range(2)]
        faces = [[next(batch).image] for batch in batches]
        with ThreadPoolExecutor(count) as pool:
            results = pool.map(work, users)
            time.sleep(3)
            deployment.replicas[0].process.send_signal(by)
            images, wanted, waits = zip(*(one for seen in results for one in seen), strict=True)
        moved = sum(user.breaks > 0 for user in users)
        for image, truth in zip(images, true_picture(setting.model, wanted), strict=True):
            assert_same_picture(image, truth)
        for got, batch in zip(faces, batches, strict=True):
            setting.check(np.stack(got + [face.image for face in batch]), weights)
    yield Row(
        f"{by.name} under {count} clients: moved", setting.case, moved, "clients", at_least=25
    )
    yield Row(f"longest of {len(waits)} right pictures", setting.case, max(waits), "s", at_most=2)


def drain(setting):
    return kill(setting, by=signal.SIGTERM)


def restart(setting, count=50):
    """The same client outlives fifty deaths of its server."""
    with ServerProcess(setting.models) as process, User(process.address, patience_s=60) as user:
        waits, threads = [], []
        for seed in range(count):
            process.kill()
            user.canvas.show(weights := user.model.random(seed))
            eventually(lambda: not user.server.status.connected)
            process.start()
            began = time.monotonic()
            eventually(lambda: user.canvas.exact)
            waits.append(time.monotonic() - began)
            setting.check(user.canvas.image, weights)
            threads.append((threading.active_count(), psutil.Process().num_threads()))
    python, system = np.subtract(threads[-1], threads[1])
    yield Row(
        f"Exact after each of {count} returns, worst", setting.case, max(waits), "s", at_most=2
    )
    yield Row("Python threads gained", setting.case, python, "threads", at_most=0)
    yield Row("Threads gained, with gRPC's own pool", setting.case, system, "threads", at_most=2)


def hang(setting):
    """nginx goes on answering pings for replicas that have frozen."""
    with setting.deployment() as deployment, User(deployment.invitation.line()) as user:
        for replica in deployment.replicas:
            replica.process.send_signal(signal.SIGSTOP)
            os.waitpid(replica.process.pid, os.WUNTRACED)
        began = time.monotonic()
        with pytest.raises(ServerUnavailableError):
            user.gesture()
        waited = time.monotonic() - began
        for replica in deployment.replicas:
            replica.process.send_signal(signal.SIGCONT)
        eventually(lambda: user.canvas.exact)
        setting.check(user.canvas.image, user.canvas.weights)
    yield Row("Frozen replicas: `settle` gives up", setting.case, waited, "s", at_most=70)
