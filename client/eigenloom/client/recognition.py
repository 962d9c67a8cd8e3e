"""What the recogniser says of a photograph, and how far it can be trusted."""

from dataclasses import dataclass, field
from typing import NamedTuple

from eigenloom.arrays import Floats, Pixels
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.raw import unpack_picture
from eigenloom.wire.weights import unpack_rows


class Neighbour(NamedTuple):
    name: str  # a face's, or a person's
    distance: float


@dataclass(frozen=True, eq=False)
class Recognition:
    """Distances are root-mean-square differences, in grey levels."""

    is_face: bool
    identity: str | None  # None for a stranger, a non-face, or a model with no such threshold
    verdict: str  # a sentence that gives the reason
    distance: float  # from face space; infinite where the eye finder saw no face
    faces: list[Neighbour]  # of the learned ones, nearest first
    persons: list[Neighbour]  # each as near as their nearest face
    # These two are None where the eye finder saw no face.
    weights: Floats | None = field(repr=False)
    image: Pixels | None = field(repr=False)  # the photograph as the server prepared it

    def __str__(self) -> str:
        return self.verdict


@dataclass(frozen=True)
class Thresholds:
    """What training learned by cross-validation. `note` says why `identity` is None."""

    face: float  # the greatest distance from face space
    relative: float  # the greatest such distance over the picture's own contrast
    identity: float | None  # the greatest distance from the nearest learned face
    rates: dict[str, tuple[int, int]]  # such as {"strangers given a name": (20, 250)}
    note: str


def unpack_recognition(reply: pb.RecogniseReply, rank: int) -> Recognition:
    return Recognition(
        is_face=reply.is_face,
        identity=reply.identity if reply.HasField("identity") else None,
        verdict=reply.verdict,
        distance=reply.distance,
        faces=[Neighbour(each.name, each.distance) for each in reply.faces],
        persons=[Neighbour(each.name, each.distance) for each in reply.persons],
        weights=unpack_rows(reply.weights, rank)[0] if reply.weights else None,
        image=unpack_picture(reply.face) if reply.HasField("face") else None,
    )


def unpack_thresholds(reply: pb.Thresholds) -> Thresholds:
    return Thresholds(
        face=reply.face,
        relative=reply.relative,
        identity=reply.identity if reply.HasField("identity") else None,
        rates={rate.name: (rate.count, rate.tested) for rate in reply.rates},
        note=reply.note,
    )
