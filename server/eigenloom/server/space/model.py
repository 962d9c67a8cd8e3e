"""A face space, with all that is known about the faces that made it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Label
from eigenloom.server.space.space import Space


@dataclass(frozen=True, eq=False)
class FaceModel:
    """What a model file holds. Faces are in number order."""

    method: str  # "pca", "autoassociator" or "shape"
    space: Space
    eigenvalues: Floats  # (rank,) float64, largest first within each of the space's groups
    eigenvalue_total: float  # the sum of all eigenvalues, those not kept too
    faces: tuple[str, ...]
    learned: NDArray[np.bool_]  # (faces,); the others are novel
    profiles: Floats  # (faces, rank) float32
    average: Floats  # (rank,) float32: the mean profile of all faces, as in the paper
    deviations: Floats  # (rank,) float32: the SD of each weight over the learned faces, above 0
    preparation: Mapping[str, Any]  # how a photograph becomes a face, as JSON; `photos` reads it
    persons: tuple[str, ...] | None = None  # whom each face shows, where that is known
    labels: Mapping[str, Label] = field(default_factory=dict)
    training: Mapping[str, Any] = field(default_factory=dict)  # seed, solver and the like, as JSON
    credit: str = ""  # whose photographs these are
    thresholds: Mapping[str, Any] = field(default_factory=dict)  # recognition's, as JSON

    @property
    def slider_scale(self) -> float:
        """What a weight is multiplied by where a person reads it: 100 on the paper's sliders."""
        return 100.0 if self.method == "autoassociator" else 1.0

    @cached_property
    def hash(self) -> str:
        """The SHA-256 of all that decides the model's pixels, in hexadecimal."""
        space = self.space
        digest = hashlib.sha256(np.array([space.gain, space.rank, *space.shape], "<f8").data)
        for values in space.arrays().values():
            digest.update(values.data)
        return digest.hexdigest()

    @cached_property
    def edition(self) -> str:
        """A digest of everything, so it also changes with a novel face, a name or a label."""
        digest = hashlib.sha256(json.dumps(self.facts(), sort_keys=True).encode())
        for values in self.statistics().values():
            digest.update(values.data)
        return digest.hexdigest()[:32]

    def statistics(self) -> dict[str, NDArray[Any]]:
        """Return, by name, the arrays that are not the space's."""
        return {
            "eigenvalues": np.ascontiguousarray(self.eigenvalues, "<f8"),
            "learned": np.ascontiguousarray(self.learned, np.bool_),
            "profiles": np.ascontiguousarray(self.profiles, "<f4"),
            "average": np.ascontiguousarray(self.average, "<f4"),
            "deviations": np.ascontiguousarray(self.deviations, "<f4"),
        }

    def facts(self) -> dict[str, Any]:
        """Return all that is not an array, as JSON."""
        return {
            "hash": self.hash,
            "method": self.method,
            "shape": self.space.shape,
            "gain": float(self.space.gain),
            "eigenvalue_total": float(self.eigenvalue_total),
            "faces": self.faces,
            "preparation": dict(self.preparation),
            "persons": self.persons,
            "labels": dict(self.labels),
            "training": dict(self.training),
            "credit": self.credit,
            "thresholds": dict(self.thresholds),
        }
