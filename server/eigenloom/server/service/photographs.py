"""A request's photograph, prepared and projected."""

import asyncio
import threading
from functools import partial
from typing import TYPE_CHECKING

from eigenloom.arrays import Floats
from eigenloom.errors import LimitError
from eigenloom.server.service.pools import Pools
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.space import Space, Unwarped
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.raw import unpack_picture

if TYPE_CHECKING:
    from eigenloom.server.projection import Projection

_MOST_IN_A_GROUP = 8  # half of what the library sends at once, so that no worker waits for a group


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


class Projector:
    """Projects in groups, each of which reads the eigenvectors from memory once.

    Nothing waits for company: a group takes the faces that are prepared while it queues for a
    worker.
    """

    def __init__(self, pools: Pools) -> None:
        self._pools = pools
        self._open: dict[Space, tuple[list[Unwarped], asyncio.Future[Floats]]] = {}
        self._joining = threading.Lock()

    async def weights(self, model: FaceModel, photograph: pb.Photograph) -> Floats:
        face = await self._pools.batch(lambda: projected(model, photograph).unwarped())
        space = model.space
        with self._joining:
            if space not in self._open:
                faces: list[Unwarped] = []
                self._open[space] = faces, self._pools.batch(partial(self._project, space, faces))
            faces, rows = self._open[space]
            place = len(faces)
            faces.append(face)
            if len(faces) == _MOST_IN_A_GROUP:
                del self._open[space]
        # A caller that leaves must not cancel the others' work.
        return (await asyncio.shield(rows))[place]  # type: ignore[no-any-return]

    def _project(self, space: Space, faces: list[Unwarped]) -> Floats:
        with self._joining:
            if len(faces) < _MOST_IN_A_GROUP:
                del self._open[space]
        return space.project_each(faces)
