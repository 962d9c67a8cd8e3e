"""The replies about memory, recognition, axes and shape. They are made on the pools."""

import hashlib
import math
import threading
from collections.abc import Hashable
from contextlib import suppress

import numpy as np
from cachetools import LRUCache, cached

from eigenloom.arrays import Label
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.ranges import chosen_eigenvectors
from eigenloom.server.service.photographs import projected
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science import axes
from eigenloom.server.space.science.codes import copy_codes, person_codes
from eigenloom.server.space.science.learning import learning_curve, lesson
from eigenloom.server.space.science.recall import pixel_space, recall, rounded
from eigenloom.server.space.science.recognition import recognise, thresholds_of
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.labels import pack_label, unpack_label
from eigenloom.wire.raw import pack_picture, unpack_picture
from eigenloom.wire.weights import pack_rows, unpack_rows

_REMEMBERED_AXIS_BYTES = 4 << 20
_REMEMBERED_LABELS = 8  # models'


def prepared(model: FaceModel, photograph: pb.Photograph) -> pb.Picture:
    return pack_picture(projected(model, photograph).pixels)


def recalled(model: FaceModel, request: pb.RecallRequest) -> pb.RecallReply:
    space, chosen = pixel_space(model.space), request.eigenvectors
    original = projected(model, request.original) if request.HasField("original") else None
    found = recall(
        space,
        model.eigenvalues,
        projected(model, request.key, is_key=request.HasField("known")).pixels[None],
        eigenvectors=chosen_eigenvectors(chosen, space.rank) if chosen else None,
        rule=request.rule or "widrow-hoff",
        known=unpack_picture(request.known) > 0 if request.HasField("known") else None,
        originals=original.pixels[None] if original else None,
    )
    return pb.RecallReply(
        picture=pack_picture(rounded(found.pictures[0])),
        weights=pack_rows(found.weights),
        cosine=found.cosines[0],
        rmse=found.rmse[0],
    )


def learning(model: FaceModel, request: pb.LearningRequest) -> pb.LearningReply:
    gram, rate = lesson(model), request.rate if request.HasField("rate") else None
    curve = learning_curve(gram, request.passes, rate)
    return pb.LearningReply(
        faces=len(gram), **{name: v.tolist() for name, v in vars(curve).items()}
    )


def recognised(model: FaceModel, request: pb.RecogniseRequest) -> pb.RecogniseReply:
    from eigenloom.server.photos.alignment.eyes import NoFaceError

    try:
        face = projected(model, request.photograph)
    except InvalidInputError as error:
        # Finding no face is an answer here. A damaged file, or a crowd, is still an error.
        if not isinstance(error.__cause__, NoFaceError):
            raise
        return pb.RecogniseReply(verdict="Not a face: the eye finder saw none.", distance=math.inf)
    points = None if face.landmarks is None else face.landmarks[None]
    (found,) = recognise(model, face.pixels[None], points, request.count)
    return pb.RecogniseReply(
        is_face=found.is_face,
        identity=found.identity,
        verdict=found.verdict,
        distance=found.distance,
        faces=[pb.Neighbour(name=name, distance=between) for name, between in found.faces],
        persons=[pb.Neighbour(name=name, distance=between) for name, between in found.persons],
        weights=pack_rows(found.weights),
        face=pack_picture(face.pixels),
    )


def thresholds(model: FaceModel) -> pb.Thresholds:
    found = thresholds_of(model)
    rates = [pb.Rate(name=name, count=n, tested=of) for name, (n, of) in found["rates"].items()]
    limits = {name: found[name] for name in ("face", "relative", "identity", "note")}
    return pb.Thresholds(rates=rates, **limits)


@cached(LRUCache(_REMEMBERED_LABELS), lambda model: model.edition, threading.Lock())
def labels(model: FaceModel) -> pb.Labels:
    reply = pb.Labels(persons=model.persons)
    persons = person_codes(copy_codes(model.profiles), model.persons)
    for name, values in model.labels.items():
        label = pack_label(name, values)
        with suppress(InvalidInputError):
            axes.code_label(name, values, persons)
            label.makes_axis = True
        reply.labels.append(label)
    return reply


def _axis_key(model: FaceModel, request: pb.AxisRequest) -> Hashable:
    return model.edition, hashlib.sha256(request.SerializeToString()).digest()


# Every window asks for the same axes, and each takes some two hundred cross-validations.
@cached(
    LRUCache(_REMEMBERED_AXIS_BYTES, pb.AxisReply.ByteSize),
    _axis_key,
    condition=threading.Condition(),
)
def axis(model: FaceModel, request: pb.AxisRequest) -> pb.AxisReply:
    values: axes.Values
    if request.HasField("ratings"):
        ratings = request.ratings
        if request.holding:
            raise InvalidInputError("Only an axis of the model's own labels can hold others.")
        name, values = ratings.label.name[:200], unpack_label(ratings.label)
        weights = unpack_rows(ratings.weights, model.space.rank)
        persons = tuple(ratings.groups) or None
    else:
        name, values = request.label, _label(model, request.label)
        weights, persons = model.profiles, model.persons
    found = axes.fit_axis(
        weights,
        values,
        name=name,
        persons=persons,
        holding={other: _label(model, other) for other in request.holding},
        low=request.low,
        high=request.high,
        permutations=request.permutations or axes.PERMUTATIONS,
        seed=request.seed,
    )
    return pb.AxisReply(
        name=found.name,
        direction=pack_rows(found.direction),
        centre=pack_rows(found.centre),
        low=found.low,
        high=found.high,
        mean=found.mean,
        deviation=found.deviation,
        faces=found.faces,
        persons=found.persons,
        measure=found.prediction.measure,
        score=found.prediction.score,
        baseline=found.prediction.baseline,
        ceiling=found.prediction.ceiling,
        p_value=found.prediction.p_value,
    )


def groups(model: FaceModel) -> pb.Groups:
    return pb.Groups(
        groups=[
            pb.Group(name=name, first=indices[0] + 1, last=indices[-1] + 1)
            for name, indices in model.space.groups.items()
        ]
    )


def landmarks(model: FaceModel, request: pb.LandmarksRequest) -> pb.LandmarksReply:
    from eigenloom.server.projection import landmark_file

    weights = unpack_rows(request.weights, model.space.rank)
    if len(weights) != 1:
        raise InvalidInputError(f"Give one vector of weights here, not {len(weights)}.")
    tem = landmark_file(model, weights[0])
    return pb.LandmarksReply(
        points=pack_rows(np.asarray(model.space.landmarks(weights[0]))), tem=tem
    )


def _label(model: FaceModel, name: str) -> Label:
    if name not in model.labels:
        way_out = (
            f"It has {', '.join([*model.labels][:30])}" if model.labels else "Train with --labels"
        )
        raise NotFoundError(f"The model has no label {name[:100]!r}. {way_out}.")
    return model.labels[name]
