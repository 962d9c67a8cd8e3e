"""Sets of PNGs beside the script that a lab would write, and the memory that a set takes."""

import csv
import multiprocessing
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
from PIL import Image

from eigenloom.client import connect
from eigenloom.client.experiments import stimuli
from scripts.bench.batches import random_faces, scikit_learn
from scripts.bench.cases import LARGE, PAPER, SMALL
from scripts.bench.rows import Row
from tests.pictures import assert_same_picture
from tests.servers import ServerProcess


def lab_script(make, weights, folder, **png_options):
    """scikit-learn in blocks, Pillow for each file, and a table of their names."""
    folder.mkdir()
    with (folder / "conditions.csv").open("w", newline="") as file:
        table = csv.writer(file)
        for first in range(0, len(weights), 64):
            for number, face in enumerate(make(weights[first : first + 64]), first + 1):
                Image.fromarray(face).save(folder / f"{number:05}.png", **png_options)
                table.writerow([f"{number:05}.png"])


def _seconds(work, *arguments, **options):
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def _kilobytes(folder):
    return np.mean([path.stat().st_size for path in folder.glob("*.png")]) / 1e3


def speed_rows(case, count, target=None):
    weights, make = random_faces(case.model, count), scikit_learn(case.model.space)
    with tempfile.TemporaryDirectory() as scratch:
        ours, plain, quick = (Path(scratch, name) for name in ("ours", "plain", "quick"))
        with ServerProcess(case.path) as process, connect(process.address) as server:
            model = server.model()
            seconds = _seconds(stimuli.write_set, model, stimuli.table(model, weights), ours)
            verifying = _seconds(stimuli.verify_set, model, ours)
        peer = _seconds(lab_script, make, weights, plain)
        tuned = _seconds(lab_script, make, weights, quick, compress_level=1)
        last = (max(folder.glob("*.png")) for folder in (ours / "images", plain))
        assert_same_picture(*(np.asarray(Image.open(path)) for path in last))
        measure = f"A set of {count:,} PNGs"
        yield Row(measure, case, seconds, "s", "scikit-learn + Pillow", peer, target)
        yield Row(measure, case, seconds, "s", "the same at compress_level=1", tuned)
        sizes = _kilobytes(ours / "images"), _kilobytes(plain)
        yield Row("One PNG of a set", case, sizes[0], "kB", "Pillow", sizes[1])
        yield Row(f"Verifying {count:,} PNGs", case, verifying, "s")


def _peak_megabytes(address, count):
    process, peak = psutil.Process(), 0
    with connect(address) as server, tempfile.TemporaryDirectory() as scratch:
        model = server.model()
        arguments = model, stimuli.random_faces(model, count), scratch
        writing = threading.Thread(target=stimuli.write_set, args=arguments)
        before = process.memory_info().rss
        writing.start()
        while writing.is_alive():
            peak = max(peak, process.memory_info().rss)
            writing.join(0.01)
        assert Path(scratch, "manifest.json").exists()
    return (peak - before) / 1e6


def memory_rows(case, counts=(10_000, 40_000)):
    context = multiprocessing.get_context("spawn")
    with ServerProcess(case.path) as process:
        for count in counts:
            with ProcessPoolExecutor(1, context) as pool:
                peak = pool.submit(_peak_megabytes, process.address, count).result()
            yield Row(f"A set of {count:,} PNGs: memory added", case, peak, "MB")


def rows():
    yield from speed_rows(PAPER, 10_000, target=3)
    yield from speed_rows(LARGE, 50)
    yield from memory_rows(SMALL)
