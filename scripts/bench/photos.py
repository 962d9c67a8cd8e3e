"""London's folder to a model beside a plain script, and how well eyes are found."""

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

from eigenloom.server.photos.alignment.eyes import find_eyes
from eigenloom.server.photos.alignment.preparation import Preparation, make_face
from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from eigenloom.server.photos.files.decoding import LandmarkFileError
from eigenloom.server.space.model_file import load_model
from scripts.bench.rows import Row
from tests.face_sets import DATA
from tests.server.photos import scenes

LONDON = DATA / "london" / "neutral_front"
RUNS = 7


def folder_to_model():
    """Time both whole programs, start-up included, in turns."""
    with tempfile.TemporaryDirectory() as scratch:
        ours, theirs = Path(scratch, "ours.safetensors"), Path(scratch, "theirs.npz")
        commands = [
            [sys.executable, "-m", "eigenloom.server", "train", LONDON, "-o", ours, "--overwrite"],
            [sys.executable, Path(__file__).parent / "peers/photos_script.py", LONDON, theirs],
        ]
        # A first, untimed turn reads the photographs from the disk, for both programs.
        seconds = [[_seconds(each) for each in commands] for _ in range(RUNS + 1)][1:]
        with np.load(theirs) as peer:
            ratios = load_model(ours).eigenvalues[:10] / peer["eigenvalues"][:10]
    train, script = map(median, zip(*seconds, strict=True))
    yield Row("Folder to model", "London", train, "s", "plain script", script, at_least=3)
    yield Row("Their first ten eigenvalues differ by", "London", 100 * abs(ratios - 1).max(), "%")


def _seconds(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def eye_accuracy():
    """Compare found pupils with the .tem files', as a percentage of the eye distance."""
    for name, scene in {
        "upright": scenes.as_taken,
        "tilted": partial(scenes.tilted, degrees=20),
        "small": scenes.far_away,
    }.items():
        with ThreadPoolExecutor(2) as pool:
            errors = list(pool.map(partial(_eye_error, scene), sorted(LONDON.glob("*.jpg"))))
        case, target = f"London, {name}", 2 if name == "upright" else 5
        yield Row("Pupil error, mean", case, 100 * np.mean(errors), "%", at_most=target)
        yield Row("Pupil error, worst", case, 100 * max(errors), "%")


def _eye_error(scene: Callable[[Path], tuple[bytes, np.ndarray]], path: Path) -> float:
    photograph, pupils = scene(path)
    return scenes.eye_error(find_eyes(photograph)[1], pupils)


def stale_files():
    """Shift each .tem in a random direction, as a crop would, and count the refusals."""
    random = np.random.default_rng(0)
    for share in (0, 0.1, 0.15, 0.25, 0.5):
        refused = 0
        for path in sorted(LONDON.glob("*.jpg")):
            points, angle = scenes.template(path), random.uniform(0, 2 * np.pi)
            points += (
                share
                * np.linalg.norm(points[1] - points[0])
                * np.array([np.cos(angle), np.sin(angle)])
            )
            try:
                make_face(path.read_bytes(), Preparation(), landmarks=scenes.tem(points))
            except LandmarkFileError:
                refused += 1
        yield Row("Shifted .tem files refused", f"by {share:.0%}, of 102", refused, "files")


def faces_found():
    """Count the faces found in the sets that have no landmarks."""
    sets = {"london/smiling_front": 102, "yale/Original": 165, "yale/Cropped": 165, "orl": 400}
    for folder, count in sets.items():
        found = len(load_faces(DATA / folder, PhotoOptions(skip_unusable=True)).names)
        yield Row("Faces found", folder, found, "faces", at_least=count)


def rows():
    yield from folder_to_model()
    yield from eye_accuracy()
    yield from stale_files()
    yield from faces_found()
