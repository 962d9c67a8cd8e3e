"""Damaged keys for the paper's memory: faces with noise added, or with parts hidden."""

import math

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Pixels
from eigenloom.client.memory import mask_of
from eigenloom.errors import InvalidInputError
from eigenloom.formats.parts import PARTS, known_without

__all__ = ["PARTS", "damaged", "known_without"]


def damaged(
    face: Pixels, *, known: ArrayLike | None = None, noise: float = 0, seed: int = 0
) -> Pixels:
    """Return a face with normal noise of an SD in grey levels, and black where it is not known."""
    if not 0 <= noise < math.inf or seed < 0:
        raise InvalidInputError(f"The noise is {noise:g} and its seed {seed}. Give 0 or more.")
    values = face + np.random.default_rng(seed).normal(0, noise, face.shape)
    key: Pixels = np.rint(values).clip(0, 255).astype(np.uint8)
    if known is not None:
        mask = mask_of(known)
        if mask.shape != key.shape[:2]:
            raise InvalidInputError(
                f"The mask has shape {mask.shape}, but the face has {key.shape[:2]}. "
                "Make it for the face that `model.prepare` returns."
            )
        key[~mask] = 0
    return key
