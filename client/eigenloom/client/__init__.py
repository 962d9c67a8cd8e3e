"""The Eigenloom client: `connect`, then a `Server`, its `Model`s and their `Canvas`es."""

from eigenloom.client.axes import Axis
from eigenloom.client.canvas import Canvas, Sweep
from eigenloom.client.memory import LearningCurve, Recall
from eigenloom.client.model import Model
from eigenloom.client.recognition import Neighbour, Recognition, Thresholds
from eigenloom.client.saved import SavedWeights
from eigenloom.client.server import Server, Status, connect
from eigenloom.errors import (
    AccessDeniedError,
    AuthenticationError,
    EigenloomError,
    InvalidInputError,
    LimitError,
    ModelMismatchError,
    NotFoundError,
    ServerUnavailableError,
)
from eigenloom.wire.weights import Tone

__all__ = [
    "AccessDeniedError",
    "AuthenticationError",
    "Axis",
    "Canvas",
    "EigenloomError",
    "InvalidInputError",
    "LearningCurve",
    "LimitError",
    "Model",
    "ModelMismatchError",
    "Neighbour",
    "NotFoundError",
    "Recall",
    "Recognition",
    "SavedWeights",
    "Server",
    "ServerUnavailableError",
    "Status",
    "Sweep",
    "Thresholds",
    "Tone",
    "connect",
]
