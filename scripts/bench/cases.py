"""The models that are measured, and the gesture that is made on them."""

import atexit
import shutil
import tempfile
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from eigenloom.server.space.model_file import load_model, save_model
from tests.face_sets import DATA

SLIDERS = (2, 5, 10, 26, 61)
FRAME_SECONDS = 1 / 60
REST_SECONDS = 1.0
# A drag of 1.5 s, in SD from where it began.
DRAG = 2 * np.sin(2 * np.pi * 1.15 * np.arange(1, 91) / 90)


@dataclass(frozen=True)
class Case:
    """A `pca` model of 100 eigenvectors, or a whole shape model."""

    photos: str
    size: tuple[int, int]
    colour: bool = False
    method: str = "pca"

    def __str__(self):
        kind = " colour" * self.colour + ", shape" * (self.method == "shape")
        return f"{self.size[0]} x {self.size[1]}{kind}"

    @cached_property
    def path(self):
        from eigenloom.server.photos.face_set import SHAPE_OPTIONS, PhotoOptions, load_faces
        from eigenloom.server.training import TrainingOptions, train

        folder = tempfile.mkdtemp(prefix="eigenloom-bench-")
        atexit.register(shutil.rmtree, folder)
        path = Path(folder, f"{self.size[0]}x{self.size[1]}.safetensors")
        shaped = self.method == "shape"
        options = SHAPE_OPTIONS if shaped else PhotoOptions(size=self.size, colour=self.colour)
        fitting = TrainingOptions(self.method, components=None if shaped else 100)
        save_model(train(load_faces(DATA / self.photos, options), fitting), path)
        return path

    @cached_property
    def model(self):
        return load_model(self.path)


SMALL = Case("yale/Original", (92, 112))
PAPER = Case("london/smiling_front", (151, 225))
LARGE = Case("london/smiling_front", (512, 640), colour=True)
SHAPE = Case("london/smiling_front", (384, 512), colour=True, method="shape")
CASES = (SMALL, PAPER, LARGE)


@dataclass(frozen=True)
class Gesture:
    """A drag of one slider, whose ends are the average less and plus 3 SD."""

    before: np.ndarray
    start: np.ndarray
    end: np.ndarray
    positions: np.ndarray

    @classmethod
    def on(cls, model, weights, slider):
        at = slider - 1
        start, end = weights.copy(), weights.copy()
        start[at], end[at] = model.average[at] + np.array([-3, 3]) * model.deviations[at]
        positions = (weights[at] - start[at]) / (end[at] - start[at]) + DRAG / 6
        return cls(weights, start, end, positions)

    @cached_property
    def weights(self):
        """(90, rank)"""
        steps = self.positions[:, None] * (self.end - self.start.astype(float))
        return (self.start + steps).astype(np.float32)


def gestures(model, weights, sliders=SLIDERS):
    """One gesture on each slider, each from where the last one ended."""
    made = []
    for slider in sliders:
        made.append(Gesture.on(model, weights, slider))
        weights = made[-1].weights[-1]
    return made


def paced(items):
    """Yield the items at 60 Hz."""
    began = time.perf_counter()
    for index, item in enumerate(items, 1):
        yield item
        time.sleep(max(0, began + index * FRAME_SECONDS - time.perf_counter()))


def pictures(model, weights):
    return model.space.render(np.atleast_2d(weights))[0]
