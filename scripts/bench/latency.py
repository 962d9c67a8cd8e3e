"""How soon the picture follows the hand: far away, on a narrow link, and with unrelated weights."""

import threading
import time

import numpy as np

from scripts.bench.cases import CASES, PAPER, gestures, paced
from scripts.bench.peers.plain_service import PlainClient, PlainServer
from scripts.bench.relay import Relay
from scripts.bench.rows import Row
from scripts.bench.traffic import connected, cpu_seconds
from scripts.bench.transport import MeasuredServer

ROUND_TRIP = 0.1
NARROW = 256_000


class Watched:
    """A canvas whose picture is read as soon as it changes, as a window would read it."""

    def __init__(self, model, weights):
        self.changes = []  # when each new picture was in hand
        self._image, self._lock, self.canvas = None, threading.Lock(), None
        self.canvas = model.canvas(weights, on_change=self.look)
        self.canvas.settle()

    def look(self):
        """Is there a new picture?"""
        with self._lock:
            image = self.canvas and self.canvas.image
            if new := image is not self._image:
                self.changes.append(time.perf_counter())
            self._image = image
        return new

    def drag(self, gesture):
        """Return the wait for the first movement, the later lags, and the frames a second."""
        self.look()
        self.changes.clear()
        began, events = time.perf_counter(), []
        sweep = self.canvas.sweep(gesture.start, gesture.end)
        for position in paced(gesture.positions):
            events.append(time.perf_counter())
            sweep.to(position)
            self.look()
        changes = np.array([*self.changes, np.inf])  # an event that nothing answers never ends
        sweep.release()
        later = np.array([event for event in events if changes[0] < event])
        lags = changes[np.searchsorted(changes, later)] - later
        frames = np.count_nonzero(changes[:-1] > later[0])
        return changes[0] - began, lags, frames / (time.perf_counter() - later[0])


def drags(process, model, rate, pause, sliders):
    """Make gestures through a distant link. With a `pause`, do not wait for each exact frame."""
    with connected(process, ROUND_TRIP, rate) as (_, remote):
        watched, results = Watched(remote, model.average), []
        for gesture in gestures(model, model.average, sliders):
            results.append(watched.drag(gesture))
            if pause is None:
                watched.canvas.settle()
            time.sleep(pause or 0.1)
    waits, lags, rates = zip(*results, strict=True)
    return (np.array(waits) - ROUND_TRIP) * 1e3, np.concatenate(lags) * 1e3, min(rates)


def distance_rows(case):
    sliders = [2, 5, 10, 26, 61, 4, 15, 33]
    with MeasuredServer(case.path) as process:
        waits, lags, _ = drags(process, case.model, None, None, sliders)
        yield Row(
            "100 ms away: input to pixels, p95", case, np.percentile(lags, 95), "ms", at_most=20
        )
        measure = "first movement, less the round trip, worst"
        yield Row(f"100 ms away: {measure}", case, waits.max(), "ms", at_most=30)
        yield Row("The same, median", case, np.median(waits), "ms", at_most=30)
        if case is PAPER:
            waits, _, rate = drags(process, case.model, NARROW, None, sliders)
            yield Row("Also 256 kbit/s: frames a second", case, round(rate), "fps", at_least=60)
            yield Row(f"Also 256 kbit/s: {measure}", case, waits.max(), "ms", at_most=200)
            hurried = [drags(process, case.model, NARROW, s, sliders)[0] for s in (0.005, 0.09)]
            delay = np.max(hurried - waits)
            measure = "Also 256 kbit/s: delay by an exact frame, worst"
            yield Row(measure, case, delay, "ms", at_most=100)


def unrelated_rows(case):
    """`show` at 60 Hz, where no sweep can help."""
    model = case.model
    noise = np.random.default_rng(0).standard_normal((300, model.space.rank))
    faces = (model.average + noise * model.deviations).astype(np.float32)
    results = np.array([(_ours(case, faces), _plain(case, faces)) for _ in range(3)])
    ours, plain = np.median(results, axis=0)
    measures = [("bytes", "B"), ("server CPU", "ms"), ("lag, median", "ms")]
    for at, (measure, unit) in enumerate(measures):
        yield Row(f"Unrelated weights: {measure}", case, ours[at], unit, "plain", plain[at], 1)


def _ours(case, faces):
    """Return the bytes, CPU and lag of a `show`. A lag ends with its picture, or a later one."""
    with MeasuredServer(case.path) as process, connected(process) as (relay, remote):
        frames = []  # each picture, with when it was in hand
        canvas = remote.canvas(on_change=lambda: frames.append((time.perf_counter(), canvas.image)))
        canvas.settle()
        time.sleep(0.05)
        frames.clear()
        relay.take()
        began, events = cpu_seconds(process.process.pid), []
        for weights in paced(faces):
            events.append(time.perf_counter())
            canvas.show(weights)
        time.sleep(0.06)
        size, seconds = sum(relay.take()), cpu_seconds(process.process.pid) - began
        times, images = zip(*frames, strict=True)
    # Which weights a picture shows is told from the picture.
    found = np.vstack([case.model.space.project(image[None]) for image in images])
    shown = np.linalg.norm(found[:, None] - faces, axis=2).argmin(axis=1)
    first = np.searchsorted(shown, np.arange(shown[-1] + 1))
    lags = np.array(times)[first] - events[: len(first)]
    return size / len(faces), seconds / len(faces) * 1e3, np.median(lags) * 1e3


def _plain(case, faces):
    with (
        PlainServer(case.path) as server,
        Relay(server.address) as relay,
        PlainClient(relay.address, case.model.space.shape) as client,
    ):
        client.show(case.model.average)
        client.wait()
        relay.take()
        began = cpu_seconds(server.process.pid)
        for weights in paced(faces):
            client.show(weights)
        client.wait()
        size, seconds = sum(relay.take()), cpu_seconds(server.process.pid) - began
    return size / len(faces), seconds / len(faces) * 1e3, np.median(client.lags) * 1e3


def rows(cases=CASES):
    for case in cases:
        yield from distance_rows(case)
    for case in cases:
        yield from unrelated_rows(case)
