"""Running the landmark models in OpenCV."""

import threading

import cv2
import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.photos.finding.landmark_models import landmark_models


class _Loaded(threading.local):
    """Each thread's own networks: one holds its input and output between calls."""

    def __init__(self) -> None:
        self.networks: dict[str, cv2.dnn.Net] = {}


_loaded = _Loaded()


def infer(model: str, pixels: Pixels, *outputs: str, black: float = 0) -> list[Floats]:
    """Show a model (H, W[, 3]) pixels, scaled from `black` to 1; return its flat `outputs`."""
    if model not in _loaded.networks:
        # From bytes, because OpenCV cannot open a path with accents on Windows.
        content = np.fromfile(landmark_models() / model, np.uint8)
        _loaded.networks[model] = cv2.dnn.readNetFromTFLite(content)
    network = _loaded.networks[model]
    planes = np.broadcast_to(np.atleast_3d(pixels), (*pixels.shape[:2], 3)).transpose(2, 0, 1)
    scaled = np.ascontiguousarray(planes[None], np.float32) * ((1 - black) / 255) + black
    network.setInput(scaled)
    return [np.array(output, np.float64).ravel() for output in network.forward(outputs)]
