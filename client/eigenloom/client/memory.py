"""What the paper's memory returns, and how it learns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.names import checked_integer
from eigenloom.errors import InvalidInputError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.raw import pack_picture, unpack_picture
from eigenloom.wire.weights import unpack_rows

Rule: TypeAlias = Literal["widrow-hoff", "hebbian"]


@dataclass(frozen=True, eq=False)
class Recall:
    """Judge by `rmse`. Cosines flatter: the mean face has one of about 0.93 with any face."""

    image: Pixels = field(repr=False)
    weights: Floats = field(repr=False)  # (rank,): they draw `image`
    cosine: float
    rmse: float  # in grey levels


@dataclass(frozen=True)
class LearningCurve:
    """The memory after each number of passes over the faces."""

    passes: list[int]
    cosines: list[float]  # the mean cosine of a face with its recall
    errors: list[float]  # the root-mean-square length of a unit-length face less its recall
    median_eigenvalues: list[float]  # of the memory matrix; 1 once learning is complete
    faces: int  # how many were taught


def pack_eigenvectors(eigenvectors: str | Iterable[int] | None) -> str:
    """Write a choice of eigenvectors as the ranges that the server reads. Empty text is all."""
    if eigenvectors is None:
        return ""
    if isinstance(eigenvectors, str) or not isinstance(eigenvectors, Iterable):
        return str(eigenvectors)
    numbers = [checked_integer(number, "An eigenvector") for number in eigenvectors]
    if not numbers:
        raise InvalidInputError("The list of eigenvectors is empty. Give None to use them all.")
    return ",".join(f"{number}-{number}" for number in numbers)


def pack_mask(known: ArrayLike) -> pb.Picture:
    return pack_picture(mask_of(known).astype(np.uint8))


def mask_of(known: ArrayLike) -> NDArray[np.bool_]:
    """Read an (H, W) mask, or an (H, W, 3) one, in which a pixel is known if all its values are."""
    mask = np.asarray(known)
    is_picture = mask.dtype.kind in "buif" and mask.ndim in (2, 3)
    if not is_picture or ((mask != 0) & (mask != mask.max(initial=0))).any():
        raise InvalidInputError(
            "A mask is an (H, W) array that is true, or white, where a pixel is known, and false, "
            "or black, where it is hidden, with nothing between."
        )
    return np.asarray(np.atleast_3d(mask).all(axis=2))


def unpack_recall(reply: pb.RecallReply, rank: int) -> Recall:
    weights = unpack_rows(reply.weights, rank)[0]
    return Recall(unpack_picture(reply.picture), weights, reply.cosine, reply.rmse)


def unpack_curve(reply: pb.LearningReply) -> LearningCurve:
    return LearningCurve(
        [*reply.passes], [*reply.cosines], [*reply.errors], [*reply.median_eigenvalues], reply.faces
    )
