"""What every soak starts from: a served folder, and users who check the pictures that they get."""

import numpy as np

from eigenloom.client import connect
from scripts.bench.cases import PAPER
from tests.pictures import assert_same_picture, true_picture
from tests.servers import Deployment

_SLIDERS = 5


class Setting:
    def __init__(self, folder):
        self.folder, self.case, self.model = folder, PAPER, PAPER.model
        self.models = folder / "models"
        self.models.mkdir()
        (self.models / "faces.safetensors").symlink_to(PAPER.path)

    def deployment(self):
        return Deployment(self.models, self.folder)

    def check(self, image, weights):
        assert_same_picture(image, true_picture(self.model, weights))


class User:
    """A connection of its own, with one canvas. It counts the times that its stream broke."""

    def __init__(self, address, seed=0, **options):
        self.breaks = 0
        self.random = np.random.default_rng(seed)
        self.server = connect(address, **options)
        self.model = self.server.model()
        self.canvas = self.model.canvas(on_change=self._changed)
        self.canvas.settle()

    def _changed(self):
        self.breaks += not self.server.status.connected

    def new_sweep(self):
        """Take hold of one of the first sliders.

        Few, so that the server's bounded cache of slopes soon has them all, and any later growth
        is a leak.
        """
        index = self.random.integers(_SLIDERS)
        start, end = self.canvas.weights, self.canvas.weights
        start[index], end[index] = np.array([-3, 3]) * self.model.deviations[index]
        return self.canvas.sweep(start, end)

    def gesture(self):
        """Move a slider, and return the exact picture."""
        self.new_sweep().to(self.random.random())
        return self.canvas.settle()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.close()
