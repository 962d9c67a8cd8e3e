"""Long spells through nginx: a drag, an idle window, and clients that come and go."""

import math
import time

import numpy as np
import psutil

from scripts.bench.rows import Row
from scripts.soak.setting import User
from tests.pictures import psnr, true_picture


def drag_and_idle(setting, seconds=300):
    """One drag never asks the server again, one asks for every frame, and one user does nothing."""
    with setting.deployment() as deployment:
        line = deployment.invitation.line()
        with User(line, 1) as sliding, User(line, 2) as wandering, User(line, 3) as idle:
            sweep, began = sliding.new_sweep(), time.monotonic()
            faces, worst, turn = setting.model.profiles, math.inf, 0
            while (now := time.monotonic() - began) < seconds:
                sweep.to(0.5 + 0.5 * math.sin(now))
                wandering.canvas.show(faces[0] * math.sin(now) + faces[1] * math.cos(now))
                if (turn := turn + 1) % 300 == 0:
                    truth = true_picture(setting.model, sliding.canvas.weights)
                    worst = min(worst, psnr(sliding.canvas.image, truth))
                time.sleep(1 / 60)
            idle.gesture()
            spells = {"drag of a slider": sliding, "drag frame by frame": wandering, "idle": idle}
            for name, user in spells.items():
                setting.check(user.canvas.settle(), user.canvas.weights)
                yield Row(f"{seconds} s {name}", setting.case, user.breaks, "breaks", at_most=0)
            yield Row("Worst picture during the drag", setting.case, worst, "dB", at_least=38)


def churn(setting, seconds=600):
    """Clients arrive five times a second. Some leave politely, and some in mid-batch."""
    with setting.deployment() as deployment:
        processes = [psutil.Process(replica.process.pid) for replica in deployment.replicas]
        processes += [psutil.Process(deployment.nginx.pid), psutil.Process()]
        samples, present, began = [], [], time.monotonic()
        while time.monotonic() - began < seconds:
            user = User(deployment.invitation.line(), len(samples))
            user.canvas.show(user.model.random(user.random))
            user.gesture()
            if len(samples) % 10 == 0:
                setting.check(user.canvas.image, user.canvas.weights)
                user.batch = user.model.stream(np.tile(user.canvas.weights, (200, 1)))
                next(user.batch)
            present.append(user)
            if len(present) > 20:
                present.pop(0).server.close()
            samples.append([(p.memory_info().rss / 1e6, p.num_fds()) for p in processes])
            time.sleep(max(began + len(samples) / 5 - time.monotonic(), 0))
        for user in present:
            user.server.close()
    # The first quarter fills caches and the allocator's pools.
    _, early, _, late = (np.median(part, axis=0) for part in np.array_split(samples, 4))
    yield Row(f"Clients in {seconds} s", setting.case, len(samples), "clients")
    for name, before, after in zip(
        ["replica 1", "replica 2", "nginx", "the clients"], early, late, strict=True
    ):
        memory, descriptors = after - before
        measure = (
            f"{name}, second quarter ({before[0]:.0f} MB, {before[1]:.0f} descriptors) to last"
        )
        yield Row(measure, setting.case, memory, "MB", at_most=round(max(before[0] / 20, 1)))
        yield Row(measure, setting.case, descriptors, "descriptors", at_most=5)
