"""The calls of `faces.proto` about memory, recognition, axes and shape."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from eigenloom.server.service import science_replies as replies
from eigenloom.server.service.calls import Calls, Context
from eigenloom.server.space.model import FaceModel
from eigenloom.v1 import faces_pb2 as pb

Request = TypeVar("Request")
Reply = TypeVar("Reply")


class ScienceCalls(Calls):
    async def Prepare(self, photograph: pb.Photograph, context: Context) -> pb.Picture:
        return await self._answer(replies.prepared, photograph.model, photograph)

    async def Recall(self, request: pb.RecallRequest, context: Context) -> pb.RecallReply:
        return await self._answer(replies.recalled, request.key.model, request)

    async def TraceLearning(
        self, request: pb.LearningRequest, context: Context
    ) -> pb.LearningReply:
        return await self._answer(replies.learning, request.model, request)

    async def Recognise(self, request: pb.RecogniseRequest, context: Context) -> pb.RecogniseReply:
        return await self._answer(replies.recognised, request.photograph.model, request)

    async def GetThresholds(self, choice: pb.ModelChoice, context: Context) -> pb.Thresholds:
        return replies.thresholds(self._catalogue.find(choice))

    async def GetLabels(self, choice: pb.ModelChoice, context: Context) -> pb.Labels:
        return await self._pools.batch(partial(replies.labels, self._catalogue.find(choice)))

    async def FitAxis(self, request: pb.AxisRequest, context: Context) -> pb.AxisReply:
        return await self._answer(replies.axis, request.model, request)

    async def GetGroups(self, choice: pb.ModelChoice, context: Context) -> pb.Groups:
        return replies.groups(self._catalogue.find(choice))

    async def GetLandmarks(
        self, request: pb.LandmarksRequest, context: Context
    ) -> pb.LandmarksReply:
        return await self._answer(replies.landmarks, request.model, request)

    async def _answer(
        self, reply: Callable[[FaceModel, Request], Reply], choice: pb.ModelChoice, request: Request
    ) -> Reply:
        return await self._pools.batch(partial(reply, self._catalogue.find(choice), request))
