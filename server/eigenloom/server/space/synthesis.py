"""A picture that can be made from the one before it, when few weights have changed."""

from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.space import Space

# Each step adds rounding error in proportion to the largest value on the way. This much in all
# changes about 0.01% of the rounded pixels; then the texture is made afresh, so it cannot drift.
_WEAR_LIMIT = 32 * 255


@dataclass(frozen=True, eq=False)
class Synthesis:
    weights: Floats  # (rank,)
    picture: Floats  # (*shape) in the natural tone, neither rounded nor clipped
    texture: Floats  # (*shape): the picture before its warp
    wear: float

    @classmethod
    def of(cls, space: Space, weights: Floats, near: "Synthesis | None" = None) -> "Synthesis":
        wear = 255 + 4 * space.levels(weights)
        if near:
            step = np.subtract(weights, near.weights, dtype=float)
            step[space.warping] = 0
            if not step.any():
                return cls(weights, space.warped(near.texture, weights), near.texture, near.wear)
            if np.count_nonzero(step) == 1 and near.wear + wear <= _WEAR_LIMIT:
                texture = space.texture_change(step)
                texture += near.texture
                return cls(weights, space.warped(texture, weights), texture, near.wear + wear)
        texture = space.texture(weights)
        return cls(weights, space.warped(texture, weights), texture, wear)
