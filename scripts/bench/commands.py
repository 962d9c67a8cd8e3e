"""The short commands, from start to exit, beside a Python that only imports what they need."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from eigenloom.console import COMMANDS
from scripts.bench.floors import beside_floor, best_s
from scripts.bench.library import Floors
from scripts.bench.rows import Row
from scripts.bench.scales import SCALES
from tests.desktop import Desktop
from tests.face_sets import DATA
from tests.servers import ServerProcess, eventually

_PROGRAMS = Path(sys.executable).parent
_IMPORTS = "importing gRPC and NumPy"


def rows(scales=SCALES):
    with tempfile.TemporaryDirectory() as folder:
        variables = {**os.environ, "EIGENLOOM_CACHE": f"{folder}/cache"}

        def run_s(program, *arguments, repeat=5, before=lambda: None):
            command = [_PROGRAMS / program, *map(str, arguments)]
            quiet = {"env": variables, "cwd": folder, "capture_output": True, "check": True}
            return best_s(lambda: (before(), subprocess.run(command, **quiet)), repeat)

        imports_s = run_s("python", "-c", "import grpc, numpy", repeat=10)
        ours_s = run_s("python", "-c", "import eigenloom.client", repeat=10)
        yield beside_floor("`import eigenloom.client`", "", ours_s, _IMPORTS, imports_s)
        for program, commands in COMMANDS.items():
            names = [[], *([each] for each in commands)]
            slowest = max(run_s(program, *name, "--help", repeat=3) for name in names)
            yield Row("`--help`, the slowest command's", program, slowest, "s", at_most=0.3)
        with Desktop((1280, 720)) as desktop:
            first, *later = (_demo_s(desktop, variables) for _ in range(4))
        yield Row("`demo` to its first face", "the first time", first, "s")
        yield Row("`demo` to its first face", "again", max(later), "s", at_most=2)
        for scale in scales:
            yield from _served_rows(scale, run_s, imports_s, Path(folder))


def _served_rows(scale, run_s, imports_s, folder):
    floors, cores = Floors(scale.path), len(os.sched_getaffinity(0))
    count = min(200, (1 << 25) // floors.size)
    np.save(
        folder / "weights.npy", np.resize(floors.model.profiles, (count, floors.model.space.rank))
    )
    photographs = sorted((DATA / "london/neutral_front").glob("0*.jpg"))[:40]
    decoding_s = best_s(lambda: [Image.open(path).load() for path in photographs], 2) / cores
    with ServerProcess(scale.path) as process:
        at = "--server", process.address
        yield beside_floor(
            "`models`", scale, run_s("eigenloom", "models", *at), _IMPORTS, imports_s
        )
        floor = f"{_IMPORTS}, the product and the quickest deflate"
        one_s = run_s("eigenloom", "render", *at, "--face", 3, "-o", "face.png")
        least_s = imports_s + floors.pictures_s(1) + floors.png_s()
        yield beside_floor("`render`, one face", scale, one_s, floor, least_s)
        many_s = run_s(
            *("eigenloom", "render", *at, "--weights", "weights.npy", "-o", "faces"),
            repeat=2,
            before=lambda: shutil.rmtree(folder / "faces", ignore_errors=True),
        )
        least_s = imports_s + floors.pictures_s(count) + count * floors.png_s() / cores
        yield beside_floor("`render`, a folder", scale, many_s, floor, least_s)
        project_s = run_s("eigenloom", "project", *photographs, *at, "-o", "weights.csv", repeat=2)
        floor = f"{_IMPORTS}, decoding, and the product"
        least_s = imports_s + decoding_s + floors.pictures_s(len(photographs))
        yield beside_floor("`project`, 40 photographs", scale, project_s, floor, least_s)


def _demo_s(desktop, variables):
    """Until a line across the canvases has the many greys that only a face gives it."""

    def shows_a_face():
        return len(np.unique(desktop.pixels((0, 200, 1280, 1)))) > 60

    eventually(lambda: not shows_a_face())
    began = time.perf_counter()
    command = [_PROGRAMS / "eigenloom", "demo"]
    with subprocess.Popen(
        command, env=variables | desktop.variables, stdout=subprocess.DEVNULL
    ) as demo:
        try:
            eventually(shows_a_face)
            return time.perf_counter() - began
        finally:
            demo.kill()
