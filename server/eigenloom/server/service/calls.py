"""The calls of `faces.proto`. The gate lets each in, and turns its errors into status codes."""

import asyncio
import math
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable

import numpy as np

from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.server.service.access.gate import Context as Context
from eigenloom.server.service.access.visits import current_visit
from eigenloom.server.service.catalogue import Catalogue
from eigenloom.server.service.live.session import Session
from eigenloom.server.service.live.slopes import Slopes
from eigenloom.server.service.live.stream import run_session
from eigenloom.server.service.photographs import Projector
from eigenloom.server.service.pools import Pools
from eigenloom.server.service.rendering import RenderJob
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.weights import pack_rows, unpack_rows


class Calls:
    def __init__(self, catalogue: Catalogue, pools: Pools) -> None:
        self._catalogue = catalogue
        self._pools = pools
        self._slopes = Slopes()
        self._projector = Projector(pools)

    async def ListModels(self, _: pb.ListModelsRequest, context: Context) -> pb.ListModelsReply:
        await self._catalogue.refresh()
        return pb.ListModelsReply(names=self._catalogue.names)

    async def DescribeModel(self, choice: pb.ModelChoice, context: Context) -> pb.ModelDescription:
        await self._catalogue.refresh()  # whoever has just trained a model expects that one
        model = self._catalogue.find(choice)
        return pb.ModelDescription(
            name=self._catalogue.name_of(choice),
            hash=model.hash,
            edition=model.edition,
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

    async def GetPlaces(self, request: pb.PlacesRequest, context: Context) -> pb.Places:
        model = self._catalogue.find(request.model)
        directions = unpack_rows(request.directions, model.space.rank)
        if not 1 <= len(directions) <= limits.DIRECTIONS:
            raise InvalidInputError(
                f"Give 1 to {limits.DIRECTIONS} directions, not {len(directions):,}."
            )
        places = await self._pools.batch(lambda: model.profiles @ directions.T)
        return pb.Places(places=pack_rows(places))

    async def Project(self, photograph: pb.Photograph, context: Context) -> pb.WeightRows:
        model = self._catalogue.find(photograph.model)
        weights = await self._projector.weights(model, photograph)
        return pb.WeightRows(weights=pack_rows(weights))

    async def Render(self, request: pb.RenderRequest, context: Context) -> pb.RenderReply:
        job = RenderJob.of(request, self._catalogue.find(request.model).space).whole()
        if len(job.weights) == 1 and job.encoding != pb.ENCODING_PNG:
            return await self._pools.frame(job.space, job.reply)
        return await self._pools.batch(job.reply)

    async def RenderBatches(self, request: pb.RenderRequest, context: Context) -> None:
        job = RenderJob.of(request, self._catalogue.find(request.model).space)
        started: deque[asyncio.Future[Iterable[pb.RenderReply]]] = deque()
        visit, at_once = current_visit.get(), min(max(self._pools.count, 2), 4)

        async def send_next() -> None:
            for reply in await started.popleft():
                visit.unread_since = time.monotonic()
                await context.write(reply)
            visit.unread_since = math.inf

        try:
            for batch in job.batches(at_once):
                started.append(self._pools.batch(batch.replies))
                if len(started) > at_once:
                    await send_next()
            while started:
                await send_next()
        finally:
            for future in started:
                future.cancel()

    async def Live(self, requests: AsyncIterator[pb.LiveRequest], context: Context) -> None:
        session = Session(self._catalogue.find, self._slopes)
        with current_visit.get().ended_by_silence(lambda: session.heard_at):
            await run_session(session, requests, context.write, self._pools)
