"""London's folder to a model beside a plain script, and how well eyes are found."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from eigenloom.server.photos.eyes import find_eyes
from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from eigenloom.server.space.model_file import load_model
from tests.conftest import DATA
from tests.server.photos import scenes

LONDON = DATA / "london" / "neutral_front"
RUNS = 7


def folder_to_model() -> dict[str, float]:
    """Time both whole programs, start-up included, in turns."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours.safetensors"), Path(scratch, "theirs.npz")
        commands = [
            [sys.executable, "-m", "eigenloom.server", "train", LONDON, "-o", ours],
            [sys.executable, Path(__file__).with_name("photos_peer.py"), LONDON, theirs],
        ]
        # A first, untimed turn compiles both programs' libraries, as installing them would have.
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": scratch}
        seconds = [[_seconds(each, environment) for each in commands] for _ in range(RUNS + 1)][1:]
        with np.load(theirs) as peer:
            ratios = load_model(ours).eigenvalues[:10] / peer["eigenvalues"][:10]
    train, script = map(median, zip(*seconds, strict=True))
    return {
        "london_train_s": train,
        "london_plain_script_s": script,
        "london_speedup": script / train,
        "london_eigenvalue_gap_percent": 100 * float(abs(ratios - 1).max()),
    }


def _seconds(command: list[str | Path], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, env=environment)
    return time.perf_counter() - start


def eye_accuracy() -> dict[str, float]:
    """Compare found pupils with the .tem files', as a percentage of the eye distance."""
    figures = {}
    for name, scene in {
        "upright": scenes.as_taken,
        "tilted": partial(scenes.tilted, degrees=20),
        "small": scenes.far_away,
    }.items():
        with ThreadPoolExecutor(2) as pool:
            errors = list(pool.map(partial(_eye_error, scene), sorted(LONDON.glob("*.jpg"))))
        figures[f"eyes_{name}_mean_percent"] = 100 * float(np.mean(errors))
        figures[f"eyes_{name}_worst_percent"] = 100 * max(errors)
    return figures


def _eye_error(scene: Callable[[Path], tuple[bytes, np.ndarray]], path: Path) -> float:
    photograph, pupils = scene(path)
    return scenes.eye_error(find_eyes(photograph)[1], pupils)


def faces_found() -> dict[str, float]:
    """Count the faces found in the sets that have no landmarks."""
    folders = ("london/smiling_front", "yale/Original", "yale/Cropped", "orl")
    start = time.perf_counter()
    found = {
        f"found_{folder.replace('/', '_').lower()}": float(
            len(load_faces(DATA / folder, PhotoOptions(skip_unusable=True)).names)
        )
        for folder in folders
    }
    return {**found, "finding_faces_per_s": sum(found.values()) / (time.perf_counter() - start)}


def measure() -> dict[str, float]:
    return {**folder_to_model(), **eye_accuracy(), **faces_found()}


if __name__ == "__main__":
    for figure, value in measure().items():
        print(f"{figure:36} {value:8.2f}")
