"""The calls of `faces.proto`."""

import asyncio
import math
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial, wraps
from typing import Any, TypeAlias, TypeVar

import grpc
import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.errors import EigenloomError, InvalidInputError, NotFoundError
from eigenloom.server.service.catalogue import Catalogue
from eigenloom.server.service.live import run_session
from eigenloom.server.service.rendering import RenderJob
from eigenloom.server.service.session import Session
from eigenloom.server.service.slopes import Slopes
from eigenloom.server.service.workers import Workers
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.status import code_of
from eigenloom.wire.weights import pack_rows

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
Request = TypeVar("Request")
Reply = TypeVar("Reply")
Call: TypeAlias = Callable[["Calls", Request, Context], Awaitable[Reply]]


def explained(call: Call[Request, Reply]) -> Call[Request, Reply]:
    """Send Eigenloom's exceptions to the client as status codes."""

    @wraps(call)
    async def explaining(self: "Calls", request: Request, context: Context) -> Reply:
        try:
            return await call(self, request, context)
        except EigenloomError as error:
            await context.abort(code_of(error), str(error))

    return explaining


class Calls:
    def __init__(self, catalogue: Catalogue, workers: Workers) -> None:
        self._catalogue = catalogue
        self._workers = workers
        self._slopes = Slopes()

    @explained
    async def ListModels(self, _: pb.ListModelsRequest, context: Context) -> pb.ListModelsReply:
        return pb.ListModelsReply(names=self._catalogue.names)

    @explained
    async def DescribeModel(self, choice: pb.ModelChoice, context: Context) -> pb.ModelDescription:
        model = self._catalogue.find(choice)
        return pb.ModelDescription(
            name=self._catalogue.name_of(choice),
            hash=model.hash,
            method=model.method,
            shape=model.space.shape,
            eigenvalues=model.eigenvalues.tolist(),
            average=model.average.tolist(),
            deviations=model.deviations.tolist(),
            faces=model.faces,
            learned=model.learned.tolist(),
            slider_scale=model.slider_scale,
            credit=model.credit,
        )

    @explained
    async def GetProfiles(self, request: pb.ProfilesRequest, context: Context) -> pb.WeightRows:
        model = self._catalogue.find(request.model)
        most = limits.REQUEST_WEIGHT_BYTES // (4 * model.space.rank)
        if len(request.faces) > most:
            raise InvalidInputError(f"One request may ask for {most} profiles of this model.")
        numbers = np.array(request.faces, int)
        for number in numbers[(numbers < 1) | (numbers > len(model.faces))]:
            raise NotFoundError(
                f"There is no face {number}: they run from 1 to {len(model.faces)}."
            )
        return pb.WeightRows(weights=pack_rows(model.profiles[numbers - 1]))

    @explained
    async def Project(self, photograph: pb.Photograph, context: Context) -> pb.WeightRows:
        model = self._catalogue.find(photograph.model)
        face = await self._workers.batch(partial(_face_in, photograph, model))
        weights = await self._workers.frame(model.space, partial(model.space.project, face[None]))
        return pb.WeightRows(weights=pack_rows(weights))

    @explained
    async def Render(self, request: pb.RenderRequest, context: Context) -> pb.RenderReply:
        job = RenderJob.of(request, self._catalogue.find(request.model).space).whole()
        if len(job.weights) == 1 and job.encoding != pb.ENCODING_PNG:
            return await self._workers.frame(job.space, job.reply)
        return await self._workers.batch(job.reply)

    @explained
    async def RenderBatches(self, request: pb.RenderRequest, context: Context) -> None:
        job = RenderJob.of(request, self._catalogue.find(request.model).space)
        started: deque[asyncio.Future[pb.RenderReply]] = deque()
        try:
            for batch in job.batches():
                started.append(self._workers.batch(batch.reply))
                if len(started) > min(self._workers.count, 4):
                    await context.write(await started.popleft())
            while started:
                await context.write(await started.popleft())
        finally:
            for future in started:
                future.cancel()

    @explained
    async def Live(self, requests: AsyncIterator[pb.LiveRequest], context: Context) -> None:
        session = Session(self._catalogue.find, self._slopes)
        await run_session(session, requests, context.write, self._workers)


def _face_in(photograph: pb.Photograph, model: FaceModel) -> Pixels:
    """Return the photograph, prepared as the model's own were."""
    from eigenloom.server.photos.preparation import Preparation, prepare

    source: bytes | Pixels = photograph.file
    if photograph.shape:
        shape, pixels = tuple(photograph.shape), photograph.pixels
        if len(shape) not in (2, 3) or math.prod(shape) != len(pixels):
            raise InvalidInputError(f"{len(pixels)} bytes are not a picture of shape {shape[:4]}.")
        source = np.frombuffer(pixels, np.uint8).reshape(shape)
    return prepare(
        source,
        Preparation.from_json(dict(model.preparation)),
        name=photograph.name[:200] or "the photograph",
        landmarks=photograph.landmarks or None,
    )
