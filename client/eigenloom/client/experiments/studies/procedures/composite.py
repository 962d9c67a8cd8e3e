"""Composite search: finding the face in a witness's mind from choices among faces."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import setting, whole
from eigenloom.client.experiments.studies.blas import one_blas_thread
from eigenloom.client.experiments.studies.materials import (
    EIGENVECTORS,
    FACE,
    FaceSetting,
    Materials,
    Source,
)
from eigenloom.client.experiments.studies.procedures.belief import Belief
from eigenloom.client.experiments.studies.trials import Answer, Condition, Course, Procedure, Trial
from eigenloom.errors import InvalidInputError

_MOST_EIGENVECTORS = 500
# In SD of the belief. Each face then stands near the middle of the targets that would choose it.
_REACH = 0.55
_ROUNDING = 1e-5  # as a share of the largest weight; a record holds grids as float32


@dataclass(frozen=True, kw_only=True)
class Composite(Procedure):
    """Each round shows a grid of faces, and the closest to the face in mind is chosen.

    A `target` is shown once before the first round, and the composite is scored against it.
    """

    kind: ClassVar[str] = "composite"
    task: ClassVar[str] = "Which face is closest to the one that you have in mind?"
    adaptive: ClassVar[bool] = True
    can_end_early: ClassVar[bool] = True

    rounds: int = setting(20, whole(1, 100))
    faces: int = setting(9, whole(2, 20))
    eigenvectors: str | None = setting(None, EIGENVECTORS)
    target: FaceSetting | None = setting(None, FACE)  # noqa: RUF009

    def materials(self, source: Source) -> Materials:
        varied = source.eigenvectors("eigenvectors", self.eigenvectors, 100)
        if len(varied) > _MOST_EIGENVECTORS:
            raise InvalidInputError(
                f"eigenvectors lists {len(varied)}. Give at most {_MOST_EIGENVECTORS}."
            )
        materials: Materials = {
            "average": source.model.average.astype(float),
            "varied": varied,
            "deviations": source.model.deviations[varied].astype(float),
        }
        if self.target is not None:
            materials["target"] = source.face("target", self.target)
        return materials

    def length(self, materials: Materials) -> int:
        return self.rounds

    def course(self, materials: Materials) -> "Search":
        return Search(materials, self.faces)

    @property
    def faces_shown(self) -> int:
        return self.faces

    def introductions(self, materials: Materials, done: int) -> list[tuple[str, Floats]]:
        # A second look would give a witness who stopped halfway an advantage.
        due = self.target is not None and not done
        return [("Remember this face.", materials["target"])] if due else []


class Search(Course):
    """Spreads each grid evenly round the best guess, along the directions most in doubt."""

    def __init__(self, materials: Materials, faces: int) -> None:
        self._average, self._varied = materials["average"], materials["varied"]
        self._faces = faces
        self._belief = Belief(materials["deviations"])
        self.composite: Floats = self._average  # (rank,): the best guess so far

    @one_blas_thread()
    def plan(self, random: np.random.Generator) -> tuple[Floats, Condition]:
        count = self._faces
        variances, directions = np.linalg.eigh(self._belief.covariance)
        variances, directions = variances[:-count:-1], directions.T[:-count:-1]  # the largest first
        # Signs are otherwise left to rounding, so a seed would give other faces on other machines.
        signs = np.sign(directions[range(len(variances)), np.abs(directions).argmax(axis=1)])
        doubts = directions * (signs * np.sqrt(variances))[:, None]
        # Columns orthogonal to the ones make the rows a regular simplex, turned at random.
        columns = np.column_stack([np.ones(count), random.standard_normal((count, len(doubts)))])
        simplex = random.permutation(np.linalg.qr(columns)[0][:, 1:]) * np.sqrt(count)
        return self._weights(self._belief.mean + _REACH * simplex @ doubts), {}

    def meet(self, trial: Trial) -> None:
        astray = np.abs(centre(trial) - self.composite).max()
        if not astray <= _ROUNDING * np.abs(trial.weights).max():
            raise ValueError("The grid is not spread round the best guess.")

    @one_blas_thread()
    def learn(self, trial: Trial, answer: Answer) -> None:
        at = answer.choice - 1
        grid = (trial.weights - self._average)[:, self._varied]
        self._belief.prefer(grid[at], np.delete(grid, at, axis=0))
        best = trial.weights[at] if answer.final else self._weights(self._belief.mean[None])[0]
        self.composite = best

    @property
    def outcome(self) -> Floats:
        return self.composite

    def _weights(self, offsets: Floats) -> Floats:
        weights = np.tile(self._average, (len(offsets), 1))
        weights[:, self._varied] += offsets
        return weights


def centre(trial: Trial) -> Floats:
    """Return the (rank,) best guess that a trial's grid was spread round."""
    return np.asarray(trial.weights.mean(axis=0, dtype=float))
