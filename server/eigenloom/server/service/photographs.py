"""A request's photograph, prepared and projected."""

from typing import TYPE_CHECKING

from eigenloom.errors import LimitError
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.raw import unpack_picture

if TYPE_CHECKING:
    from eigenloom.server.projection import Projection


def projected(model: FaceModel, photograph: pb.Photograph, *, is_key: bool = False) -> "Projection":
    # A server that only renders never loads the code for photographs.
    from eigenloom.server.projection import project_photograph

    if len(photograph.landmarks) > limits.LANDMARK_BYTES:
        raise LimitError(f"A landmark file may be {limits.LANDMARK_BYTES >> 20} MiB at most.")
    return project_photograph(
        model,
        unpack_picture(photograph) if photograph.shape else photograph.file,
        landmarks=photograph.landmarks or None,
        name=photograph.name[:200] or "the photograph",
        is_key=is_key,
    )
