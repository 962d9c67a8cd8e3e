"""Exact faces for scripts, and what a busy script costs a person who is dragging."""

import multiprocessing
import threading
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import psutil

from eigenloom.client import connect
from eigenloom.server.space.model_file import load_model
from scripts.bench.cases import CASES, PAPER, gestures
from scripts.bench.peers.plain_service import PlainClient, PlainServer
from scripts.bench.rows import Row
from scripts.bench.scales import MANY_EIGENVECTORS, MANY_PIXELS
from scripts.bench.transport import MeasuredServer
from tests.pictures import assert_same_picture


def random_faces(model, count):
    noise = np.random.default_rng(0).standard_normal((count, len(model.average)))
    return (model.average + noise * model.deviations).astype(np.float32)


def best_rate(make, weights, runs=3):
    """Return the faces a second of the quickest run, and its last face."""
    seconds = []
    for _ in range(runs):
        time.sleep(0.3)  # BLAS's threads spin for a moment after the run before
        began = time.perf_counter()
        last = make(weights)[-1].copy()
        seconds.append(time.perf_counter() - began)
    return len(weights) / min(seconds), last


def scikit_learn(space):
    """`inverse_transform` and rounding, in blocks, which is quicker than all at once."""
    from sklearn.decomposition import PCA

    pca = PCA()
    pca.mean_, pca.components_ = space.origin.astype(float), space.eigenvectors.astype(float)

    def make(weights):
        faces = np.empty((len(weights), len(pca.mean_)), np.uint8)
        for first in range(0, len(weights), 64):
            block = pca.inverse_transform(weights[first : first + 64].astype(float))
            faces[first : first + 64] = np.rint(block, out=block).clip(0, 255, out=block)
        return faces.reshape(-1, *space.shape)

    return make


def speed_rows(case):
    model = load_model(case.path)
    count = 1000 if model.space.work > 20_000_000 else 10_000
    weights, peers = random_faces(model, count), {"plain": 0}
    with MeasuredServer(case.path) as process, connect(process.way_in()) as server:
        ours, last = best_rate(server.model().render, weights)
    for threads in (1, None):
        with (
            PlainServer(case.path, threads) as plain,
            PlainClient(plain.address, model.space.shape) as client,
        ):
            rate, _ = best_rate(lambda rows: [*map(client.face, rows)], weights[: count // 5])
        peers["plain"] = max(peers["plain"], rate)
    peers["scikit-learn"], theirs = best_rate(scikit_learn(model.space), weights)
    assert_same_picture(last, theirs)
    for (name, rate), target in zip(peers.items(), (5, 1), strict=True):
        measure = f"{count:,} exact faces"
        yield Row(measure, case, ours, "a second", name, rate, target, more_is_better=True)


def _streaming_peaks(address, pid, count):
    """Stream faces in this process, and return the two ends' peak memory in MB."""
    ends, peaks = [psutil.Process(), psutil.Process(pid)], np.zeros(2)
    with connect(address) as server:
        model, random = server.model(), np.random.default_rng(0)
        for number, _ in enumerate(model.stream(model.random(random) for _ in range(count))):
            if number % 200 == 0:
                peaks = np.maximum(peaks, [end.memory_info().rss / 1e6 for end in ends])
    return peaks


def memory_rows(case):
    context = multiprocessing.get_context("spawn")
    peaks = []
    for count in (10_000, 100_000):
        with MeasuredServer(case.path) as process, ProcessPoolExecutor(1, context) as pool:
            job = pool.submit(_streaming_peaks, process.way_in(), process.process.pid, count)
            peaks.append(job.result())
    for end, few, many in zip(("client", "server"), *peaks, strict=True):
        yield Row(f"Streaming 100,000 faces: {end}'s memory", case, many, "MB", "10,000", few, 0.8)


def _pull(address, pulling):
    with connect(address) as server:
        model = server.model()
        weights = random_faces(model, 2000)
        while True:
            for _ in model.stream(weights):
                pass
            pulling.set()


def fairness_rows(case):
    """A live client waits for the server twice in a gesture: for the sweep, and at rest."""
    context, model, waits = multiprocessing.get_context("spawn"), case.model, []
    with MeasuredServer(case.path) as process, connect(process.way_in()) as server:
        pulling, changed = context.Event(), threading.Event()
        script = context.Process(target=_pull, args=(process.way_in(), pulling), daemon=True)
        script.start()
        pulling.wait()
        canvas = server.model().canvas(on_change=changed.set)
        for gesture in gestures(model, model.average, range(1, 101)):
            canvas.settle()
            time.sleep(0.03)
            changed.clear()
            began = time.perf_counter()
            sweep = canvas.sweep(gesture.start, gesture.end)
            changed.wait()
            arrived = time.perf_counter()
            sweep.to(gesture.positions[-1])
            canvas.settle()
            waits += [arrived - began, time.perf_counter() - arrived]
        assert script.is_alive()
        script.kill()
    measure = "A live client's wait beside a busy script, p95"
    yield Row(measure, case, np.percentile(waits, 95) * 1e3, "ms", at_most=50)


def rows(cases=(*CASES, MANY_PIXELS, MANY_EIGENVECTORS)):
    for case in cases:
        yield from speed_rows(case)
    yield from memory_rows(PAPER)
    yield from fairness_rows(PAPER)
