"""The library's calls for weights, pictures and files, each beside its floor, at every scale."""

import itertools
import os
import tempfile
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
import zstandard
from threadpoolctl import threadpool_limits

from eigenloom.client import connect
from eigenloom.server.space.model_file import load_model
from scripts.bench.floors import beside_floor, best_s, deflated
from scripts.bench.peers.bare_service import BareService
from scripts.bench.scales import SCALES
from tests.servers import ServerProcess

_TABLE_ROWS = 1000


class Floors:
    """What NumPy, OpenCV and Pillow take for the work that one model's pictures need."""

    def __init__(self, path):
        self.model = load_model(path)
        arrays = self.model.space.arrays()
        self.shape, self.size = self.model.space.shape, self.model.space.size
        self._eigenvectors, self._origin = arrays["eigenvectors"], arrays["origin"]
        self._warps = "triangles" in arrays
        self.picture = self.model.space.render(self.model.profiles[:1])[0][0]
        self.pictures_s = cache(self._pictures_s)

    def _pictures_s(self, count):
        """One product, a cubic remap for a shape model, and rounding. Batches get every core."""
        weights = np.ones((count, len(self._eigenvectors)), np.float32)
        places = np.indices(self.shape[:2], np.float32)[::-1] + np.float32(0.3)

        def make():
            for values in weights @ self._eigenvectors:
                values = (values + self._origin).reshape(self.shape)
                if self._warps:
                    values = cv2.remap(values, *places, cv2.INTER_CUBIC)
                cv2.convertScaleAbs(values)

        with threadpool_limits(1):
            return best_s(make, 3) / min(count, len(os.sched_getaffinity(0)))

    def step_s(self):
        """Adding a multiple of one picture to another, rounding and clipping."""
        origin, slope = self._origin, self._eigenvectors[0]
        return best_s(lambda: np.rint(origin + 2 * slope).clip(0, 255).astype(np.uint8), 20)

    def png_s(self):
        return best_s(lambda: deflated(self.picture), 3)


def rows(scales=SCALES):
    with BareService() as bare, tempfile.TemporaryDirectory() as folder:
        for scale in scales:
            floors = Floors(scale.path)
            with ServerProcess(scale.path) as process, connect(process.address) as server:
                model = server.model()
                for measure, seconds, *floor in itertools.chain(
                    _weights(server, model, bare),
                    _pictures(model, bare, floors),
                    _canvases(model, bare, floors),
                    _files(model, bare, floors, Path(folder)),
                ):
                    yield beside_floor(measure, scale, seconds, *floor)


def _weights(server, model, bare):
    trip, rank = "a bare call", model.rank
    visit_s = best_s(lambda: connect(server.address).close(), 20)
    yield "`connect`", visit_s, "a bare channel", bare.connecting_s()
    yield "`models`", best_s(server.models, 30), trip, bare.trip_s()
    names = "\n".join(model.faces).encode()
    described_s = bare.trip_s(0, len(names) + 16 * rank) + best_s(names.decode().split)
    yield "`model`", best_s(server.model, 30), f"{trip}, and a list of names", described_s
    yield "`profile`", best_s(lambda: model.profile(7), 30), trip, bare.trip_s(0, 4 * rank)
    yield (
        "`profiles`",
        best_s(model.profiles, 30),
        trip,
        bare.trip_s(0, 4 * rank * len(model.faces)),
    )
    profiles, directions = model.profiles(), np.eye(2, rank, dtype=np.float32)
    placed_s = bare.trip_s(8 * rank, 8 * len(profiles)) + best_s(lambda: profiles @ directions.T)
    yield (
        "`places`",
        best_s(lambda: model.places(directions), 30),
        f"{trip} and the product",
        placed_s,
    )


def _pictures(model, bare, floors):
    fresh = map(model.random, itertools.count())
    floor, size = "a bare call and the product", floors.size
    one_s = bare.trip_s(4 * model.rank, size) + floors.pictures_s(1)
    yield "`render`, one", _each_s(model.render, fresh), floor, one_s
    count = min(1000, (1 << 28) // size)
    many = np.stack([*itertools.islice(fresh, count)])
    many_s = bare.trip_s(many.nbytes, count * size) + floors.pictures_s(count)
    yield "`render`, many", best_s(lambda: model.render(many), 3), floor, many_s
    yield "`stream`", best_s(lambda: all(model.stream(many)), 3), floor, many_s
    some = many[:40]
    small_s = bare.trip_s(some.nbytes, 40_000) + floors.pictures_s(len(some))
    yield (
        "`thumbnails`, a server's first 40",
        best_s(lambda: model.thumbnails(some), 1),
        floor,
        small_s,
    )
    yield "`thumbnails`, 40", best_s(lambda: model.thumbnails(some), 3), floor, small_s


def _canvases(model, bare, floors):
    fresh = map(model.random, itertools.count())
    floor = "a bare call, the product and Zstandard at level 1"
    packing_s = best_s(partial(_packed_and_unpacked, floors.picture), 3)
    exact_s = bare.trip_s(4 * model.rank, floors.size // 2) + floors.pictures_s(1) + packing_s

    def opened(weights):
        with model.canvas(weights) as canvas:
            canvas.settle()

    yield "`canvas`, to its exact picture", _each_s(opened, fresh), floor, exact_s
    with model.canvas() as canvas:
        shown_s = _each_s(lambda weights: (canvas.show(weights), canvas.settle()), fresh)
        yield "`show` and `settle`", shown_s, floor, exact_s
        end = canvas.weights + model.subset(model.deviations, [model.rank])
        sweep = canvas.sweep(canvas.weights, end)
        sweep.to(0.01)
        canvas.settle()
        moved_s = _each_s(lambda at: (sweep.to(at), canvas.image), itertools.count(0.1, 0.01), 50)
        yield "`sweep.to` and `image`", moved_s, "one sum, rounded and clipped", floors.step_s()


def _files(model, bare, floors, folder):
    weights = np.stack([model.random(seed) for seed in range(_TABLE_ROWS)])
    floor = "`render`'s floor, the quickest deflate and a synced file"
    png_s = floors.png_s() + best_s(partial(_synced, folder / "floor", bytes(floors.size // 2)))
    one_s = bare.trip_s(0, floors.size) + floors.pictures_s(1) + png_s
    yield "`save`", _each_s(partial(model.save, folder / "one.png"), iter(weights), 3), floor, one_s
    count = min(200, (1 << 25) // floors.size)
    cores = len(os.sched_getaffinity(0))
    all_s = bare.trip_s(0, count * floors.size) + floors.pictures_s(count) + count * png_s / cores
    yield "`save_all`", best_s(lambda: model.save_all(folder, weights[:count]), 2), floor, all_s
    table = folder / "weights.csv"
    np.savetxt(table, weights, "%.7g", ",")
    loadtxt_s = best_s(lambda: np.loadtxt(table, delimiter=","), 3)
    yield "`load`, 1,000 rows", best_s(lambda: model.load(table), 3), "`numpy.loadtxt`", loadtxt_s


def _each_s(call, arguments, repeat=10):
    """The least time of a call that is never given the same argument, so no cache can help."""
    chosen = iter([*itertools.islice(arguments, repeat)])
    return best_s(lambda: call(next(chosen)), repeat)


def _packed_and_unpacked(picture):
    zstandard.decompress(zstandard.compress(np.diff(picture, axis=0).tobytes(), 1))


def _synced(path, data):
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
