"""The Eigenloom client: `connect`, then a `Server`, its `Model`s and their `Canvas`es."""

from eigenloom.client.canvas import Canvas, Sweep
from eigenloom.client.model import Model
from eigenloom.client.saved import SavedWeights
from eigenloom.client.server import Server, Status, connect
from eigenloom.errors import (
    EigenloomError,
    InvalidInputError,
    ModelMismatchError,
    NotFoundError,
    ServerUnavailableError,
)
from eigenloom.wire.weights import Tone

__all__ = [
    "Canvas",
    "EigenloomError",
    "InvalidInputError",
    "Model",
    "ModelMismatchError",
    "NotFoundError",
    "SavedWeights",
    "Server",
    "ServerUnavailableError",
    "Status",
    "Sweep",
    "Tone",
    "connect",
]
