"""Fitting beside scikit-learn and OpenCV, and its memory at 20,000 faces.

The faces are 151 x 225 blends of the built-in ORL faces, shifted and with noise added, so that
any number of them have full rank and eigenvalues that fall as real ones do.
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from platformdirs import user_cache_path
from uv import find_uv_bin

from eigenloom.arrays import Pixels
from eigenloom.server.photos.sets.orl import builtin_faces
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import save_model
from scripts.bench.rows import Row

SHAPE = (225, 151)
EXACT_JOBS = ((100, 99), (400, 100))  # faces, eigenvectors
LARGE_JOB = (2000, 200)
SCALE_JOB = (20_000, 200)

# opencv-contrib installs over the product's own OpenCV, so it gets an environment of its own.
_OPENCV_PACKAGE = "opencv-contrib-python-headless"
_OPENCV_PEER = """
import sys, timeit, cv2, numpy
faces = list(numpy.load(sys.argv[1]))
def fit():
    cv2.face.EigenFaceRecognizer_create(int(sys.argv[2])).train(faces, numpy.arange(len(faces)))
print(min(timeit.repeat(fit, number=1, repeat=3)))
"""


def rows():
    yield from speed_rows()
    yield from scale_rows()


def speed_rows():
    """Time each fit at its best of a few runs. The peers' input is converted outside the clock."""
    from sklearn.decomposition import PCA

    faces = make_faces(np.empty((LARGE_JOB[0], *SHAPE), np.uint8))
    for count, components in (*EXACT_JOBS, LARGE_JOB):
        pixels, names = faces[:count], list(map(str, range(count)))
        floats = pixels.reshape(count, -1).astype(np.float32)
        ours = _best_s(partial(fit_model, pixels, names, components=components))
        # The third exact solver, covariance_eigh, would build a 33,975-square matrix.
        solvers = ("full", "arpack") if (count, components) in EXACT_JOBS else ("randomized",)
        peers = {
            f"scikit-learn, {'exact' if len(solvers) > 1 else solvers[0]}": min(
                _best_s(partial(PCA(components, svd_solver=solver, random_state=0).fit, floats))
                for solver in solvers
            )
        }
        if (count, components) in EXACT_JOBS:
            peers["OpenCV"] = opencv_s(pixels, components)
        case, target = f"{count:,} faces, {components} kept", 4 if "OpenCV" in peers else 1.5
        for peer, seconds in peers.items():
            yield Row("Fitting", case, ours, "s", peer, seconds, at_least=target)


def scale_rows():
    """Fit and save in a fresh process, whose peak counts the mapped faces too."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "faces.npy")
        make_faces(np.lib.format.open_memmap(path, "w+", np.uint8, (SCALE_JOB[0], *SHAPE)))
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            return pool.submit(_fit_at_scale, path).result()


def make_faces(faces: Pixels) -> Pixels:
    """Fill (n, *SHAPE) `faces`."""
    random, reach = np.random.default_rng(0), 8
    size = (SHAPE[1] + reach, SHAPE[0] + reach)
    sources = [np.asarray(Image.fromarray(face).resize(size)) for face in builtin_faces().pixels]
    for face in faces:
        blend = random.integers(-6, 7, SHAPE).astype(np.float32)
        for share in random.dirichlet([0.5, 0.5]).tolist():
            top, left = random.integers(0, reach + 1, 2)
            source = sources[random.integers(len(sources))]
            blend += np.float32(share) * source[top : top + SHAPE[0], left : left + SHAPE[1]]
        face[:] = blend.clip(0, 255)
    return faces


def _best_s(work: Callable[[], object]) -> float:
    """Return the least of at least two runs, and of as many as fit in a second."""
    times: list[float] = []
    while len(times) < 2 or sum(times) < 1:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def opencv_s(pixels: Pixels, components: int) -> float:
    folder = user_cache_path("eigenloom") / f"bench-opencv-{sys.implementation.cache_tag}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    uv = find_uv_bin()
    if not python.exists():
        subprocess.run([uv, "venv", "-q", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "install", "-q", "--python", python, _OPENCV_PACKAGE], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "faces.npy")
        np.save(path, pixels)
        return float(subprocess.check_output([python, "-c", _OPENCV_PEER, path, str(components)]))


def _fit_at_scale(path: Path) -> list[Row]:
    count, components = SCALE_JOB
    start = time.perf_counter()
    model = fit_model(np.load(path, "r"), list(map(str, range(count))), components=components)
    save_model(model, path.with_suffix(".safetensors"))
    case = f"{count:,} faces, {components} kept"
    return [
        Row("Fitting and saving", case, time.perf_counter() - start, "s"),
        Row("Its peak memory", case, _peak_bytes() / 1e9, "GB", at_most=2),
        Row("Its stated error", case, 100 * model.training["error"], "%"),
    ]


def _peak_bytes() -> int:
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    if sys.platform == "linux":
        # Linux's ru_maxrss starts from the parent's peak; this figure starts afresh.
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
