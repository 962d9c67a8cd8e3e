"""The Render path: exact pictures, in order, for any number of weight vectors."""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import islice

import grpc
import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.channel import Channel
from eigenloom.errors import EigenloomError, InvalidInputError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits, pictures
from eigenloom.wire.weights import checked, pack_rows


@dataclass(frozen=True)
class Rendered:
    image: Pixels
    clipped: float  # the share of its values that lay past black or white


def in_requests(weights: Iterable[ArrayLike], rank: int) -> Iterator[Floats]:
    """Cut weight vectors into checked (n, rank) arrays that each fit one request."""
    size = max(1, min(limits.REQUEST_WEIGHT_BYTES // (4 * rank), 1 << 14))
    rows = map(copy, weights)  # a generator may yield one array again and again, changed
    while part := list(islice(rows, size)):
        values = checked(part, rank)
        if values.ndim != 2:
            raise InvalidInputError("Give rows of weights here, not one vector.")
        yield values


def rendered(channel: Channel, settings: pb.RenderRequest, weights: Floats) -> Iterator[Rendered]:
    """Yield the pictures of (n, rank) weights, going on from where it was if the call breaks."""
    request = pb.RenderRequest()
    request.CopyFrom(settings)
    if len(weights) == 1:
        request.weights = pack_rows(weights)
        yield from _unpacked(channel.call(channel.stub.Render, request), request.encoding)
        return
    retry = channel.retrier(awaits_turn=True)
    while len(weights):
        request.weights = pack_rows(weights)
        channel.count(sent=request.ByteSize())
        call = channel.stub.RenderBatches(request)
        try:
            for reply in call:
                retry = channel.retrier(awaits_turn=True)
                weights = weights[len(reply.pictures) :]
                yield from _unpacked(reply, request.encoding, channel)
        except grpc.RpcError as failure:
            retry(failure)
        else:
            if len(weights):
                raise EigenloomError(f"The server left out the last {len(weights)} faces.")
        finally:
            call.cancel()


def _unpacked(
    reply: pb.RenderReply, encoding: int, counter: Channel | None = None
) -> Iterator[Rendered]:
    shape = tuple(reply.shape)
    for data, clipped in zip(reply.pictures, reply.clipped, strict=True):
        if counter:
            counter.count(received=len(data))
        yield Rendered(pictures.decode(data, encoding, shape), clipped)


def stacked(faces: Iterable[Rendered], count: int, shape: tuple[int, ...]) -> Pixels:
    """Return `count` pictures as one array. `shape` is theirs if there are none."""
    stack = np.empty((0, *shape), np.uint8)
    for index, face in enumerate(faces):
        if not index:
            stack = np.empty((count, *face.image.shape), np.uint8)
        stack[index] = face.image
    return stack
