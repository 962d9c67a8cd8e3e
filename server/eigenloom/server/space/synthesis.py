"""A picture that can be made from the one before it, when only one weight has changed."""

from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.face_space import FaceSpace

# Each step adds rounding error in proportion to the largest value on the way. This much in all
# changes about 0.01% of the rounded pixels; then the picture is made afresh, so it cannot drift.
_WEAR_LIMIT = 32 * 255


@dataclass(frozen=True, eq=False)
class Synthesis:
    weights: Floats  # (rank,)
    picture: Floats  # (*shape) in the natural tone, neither rounded nor clipped
    wear: float

    @classmethod
    def of(cls, space: FaceSpace, weights: Floats, near: "Synthesis | None" = None) -> "Synthesis":
        wear = 255 + 4 * space.levels(weights)
        stepped = near and np.count_nonzero(weights != near.weights) <= 1
        if near and stepped and near.wear + wear <= _WEAR_LIMIT:
            picture = space.change(np.subtract(weights, near.weights, dtype=float))
            picture += near.picture
            return cls(weights, picture, near.wear + wear)
        return cls(weights, space.synthesize(weights), wear)
