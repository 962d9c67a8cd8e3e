"""Bytes and server time for a gesture, beside video, remote desktops and the plain service."""

import time
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from eigenloom.client import connect
from scripts.bench.cases import CASES, REST_SECONDS, SLIDERS, gestures, paced, pictures
from scripts.bench.peers.plain_service import PlainClient, PlainServer
from scripts.bench.relay import Relay
from scripts.bench.rows import Row
from scripts.bench.transport import MeasuredServer, certificate
from tests.pictures import assert_same_picture, psnr

WHOLE_GESTURE = "Bytes for a gesture"


@dataclass(frozen=True)
class Traffic:
    """Means for a gesture. Bytes are those on the socket."""

    dragging: float
    whole: float
    upstream: float  # the most, not the mean
    server_seconds: float
    qualities: list[float]  # the PSNR of every frame that was drawn from a sweep


def cpu_seconds(pid):
    """Read a process's CPU clock, as clock_getcpuclockid(3) names it. /proc counts only ticks."""
    return time.clock_gettime((~pid << 3) | 2)


def cpu_meter(pid, idle_seconds=2.5):
    """Return a function that gives the CPU seconds since now, less what idling would have used."""
    before = cpu_seconds(pid)
    time.sleep(idle_seconds)
    began, used = time.perf_counter(), cpu_seconds(pid)
    idle_share = (used - before) / idle_seconds
    return lambda: cpu_seconds(pid) - used - idle_share * (time.perf_counter() - began)


@contextmanager
def connected(process, *link):
    """Yield a relay to the server, and the model as a client sees it through the relay."""
    with Relay(process.address, *link) as relay, connect(process.way_in(relay.address)) as server:
        yield relay, server.model()


def our_traffic(process, model, made):
    with connected(process) as (relay, remote), remote.canvas(made[0].before) as canvas:
        canvas.settle()
        time.sleep(0.3)
        counts, shown, rested, meter = [], [], [], cpu_meter(process.process.pid)
        relay.take()
        for gesture in made:
            before, sweep = canvas.image, canvas.sweep(gesture.start, gesture.end)
            for position, weights in paced(zip(gesture.positions, gesture.weights, strict=True)):
                sweep.to(position)
                if canvas.image is not before:  # until the sweep arrives, the face has not moved
                    shown.append((canvas.image, weights))
            dragging = relay.take()
            sweep.release()
            rested.append(canvas.settle())
            time.sleep(REST_SECONDS)
            counts.append((*dragging, *relay.take()))
        seconds = meter()
    images, weights = zip(*shown, strict=True)
    expected = pictures(model, np.stack(weights))
    assert_same_picture(np.stack(rested), pictures(model, [g.weights[-1] for g in made]))
    up, down, up_at_rest, down_at_rest = np.mean(counts, axis=0)
    whole = up + down + up_at_rest + down_at_rest
    qualities = list(map(psnr, images, expected))
    most_up = max(count[0] + count[2] for count in counts)
    return Traffic(up + down, whole, most_up, seconds / len(made), qualities)


def plain_traffic(case, made):
    """Return the plain service's mean bytes and server seconds for a gesture."""
    with (
        PlainServer(case.path) as server,
        Relay(server.address) as relay,
        PlainClient(relay.address, case.model.space.shape) as client,
    ):
        client.show(made[0].before)
        client.wait()
        time.sleep(0.3)
        meter = cpu_meter(server.process.pid)
        relay.take()
        for gesture in made:
            for weights in paced(gesture.weights):
                client.show(weights)
            client.wait()
            time.sleep(REST_SECONDS)
        seconds = meter()
        return sum(relay.take()) / len(made), seconds / len(made)


def rows(cases=CASES):
    from scripts.bench.peers.desktops import desktop_bytes
    from scripts.bench.peers.video import video_bytes

    for case in cases:
        model = case.model
        made, from_face = gestures(model, model.average), gestures(model, model.profiles[9])
        with MeasuredServer(case.path) as process:
            # The server has run every line once, but has seen none of the measured sliders.
            our_traffic(process, model, gestures(model, model.average, [SLIDERS[-1] + 1]))
            first = our_traffic(process, model, made)
            later = our_traffic(process, model, made)
            face = our_traffic(process, model, from_face)
        drag, png = video_bytes(model, made)
        plain_bytes, plain_seconds = plain_traffic(case, made)

        yield Row("Bytes while dragging", case, first.dragging, "B", "x264", drag, at_least=4)
        yield Row("PSNR while dragging, mean", case, np.mean(first.qualities), "dB", at_least=45)
        worst = min(first.qualities + face.qualities)
        yield Row("PSNR while dragging, worst", case, worst, "dB", at_least=38)
        peers = {"x264 + PNG": (drag + png, 2), "plain": (plain_bytes, None)}
        for name, size in ({} if certificate() else desktop_bytes(model, made)).items():
            peers[name] = size, None if name == "X11" else 20
        for name, (size, target) in peers.items():
            yield Row(WHOLE_GESTURE, case, first.whole, "B", name, size, target)
        video = sum(video_bytes(model, from_face))
        yield Row("The same, from a learned face", case, face.whole, "B", "x264 + PNG", video, 2)
        yield Row("Bytes upstream, most", case, first.upstream, "B", at_most=1000)
        for name, ours in {"sliders new to it": first, "sliders it has seen": later}.items():
            milliseconds = ours.server_seconds * 1e3
            yield Row(
                f"Server CPU, {name}", case, milliseconds, "ms", "plain", plain_seconds * 1e3, 20
            )
