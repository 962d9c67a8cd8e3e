"""Dragging a shape model: its bytes beside the peers, and its frame rate for several clients."""

import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from eigenloom.client import connect
from scripts.bench.cases import SHAPE, SLIDERS, gestures, paced
from scripts.bench.peers.desktops import desktop_bytes
from scripts.bench.peers.video import video_bytes
from scripts.bench.rows import Row
from scripts.bench.traffic import our_traffic
from scripts.bench.transport import MeasuredServer


def _frame_rate(address, face, begin_at):
    """Drag the three shape sliders that move most. Return the new pictures a second, in all and
    after each drag's first, and the longest wait for a first."""
    with connect(address) as server:
        model = server.model()
        canvas = model.canvas(model.profile(face))
        last, frames, seconds, waits = canvas.settle(), 0, 0, []
        time.sleep(max(0, begin_at - time.time()))
        for gesture in gestures(model, canvas.weights, (1, 2, 3)):
            began, sweep = time.perf_counter(), canvas.sweep(gesture.start, gesture.end)
            shown = []
            for position in paced(gesture.positions):
                sweep.to(position)
                image = canvas.image
                if not np.array_equal(image[::8], last[::8]):
                    shown.append(time.perf_counter())
                last = image
            frames += len(shown)
            waits.append(shown[0] - began)
            seconds += time.perf_counter() - began
            last = canvas.settle()
    return frames / seconds, frames / (seconds - sum(waits)), max(waits)


def rows(case=SHAPE):
    model = case.model
    textures = [model.space.groups["texture"][slider - 1] + 1 for slider in SLIDERS]
    with MeasuredServer(case.path) as process:
        for kind, sliders in {"shape": SLIDERS, "texture": textures}.items():
            made = gestures(model, model.average, sliders)
            ours = our_traffic(process, model, made)
            peers = {"x264 + PNG": sum(video_bytes(model, made)), **desktop_bytes(model, made)}
            for name, size in peers.items():
                target = 5 if name in ("TigerVNC", "Xpra") else None
                yield Row(f"Bytes for a {kind} gesture", case, ours.whole, "B", name, size, target)
            yield Row(f"PSNR while dragging {kind}, mean", case, np.mean(ours.qualities), "dB")
            yield Row(f"PSNR while dragging {kind}, worst", case, min(ours.qualities), "dB")
        yield from frame_rate_rows(process, case)


def frame_rate_rows(process, case):
    for clients, target in ((1, 60), (5, 30)):
        with ProcessPoolExecutor(clients, multiprocessing.get_context("spawn")) as pool:
            begin_at = time.time() + 2 + clients
            jobs = [
                pool.submit(_frame_rate, process.way_in(), face + 1, begin_at)
                for face in range(clients)
            ]
            rates, later, waits = zip(*(job.result() for job in jobs), strict=True)
        measure = f"Dragging shape, {clients} at once"
        yield Row(measure, case, round(min(rates)), "fps", at_least=target)
        yield Row(f"{measure}: once moving", case, round(min(later)), "fps", at_least=target)
        yield Row(f"{measure}: first movement, worst", case, max(waits) * 1e3, "ms")
