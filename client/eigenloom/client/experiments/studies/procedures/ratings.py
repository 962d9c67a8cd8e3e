"""Ratings of faces on a scale."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import (
    Rule,
    either,
    list_of,
    setting,
    text,
    whole,
)
from eigenloom.client.experiments.stimuli.references import Named
from eigenloom.client.experiments.studies.materials import FACE, FaceSetting, Materials, Source
from eigenloom.client.experiments.studies.trials import Condition, Course, Procedure, Trial
from eigenloom.errors import InvalidInputError

_MOST_FACES = 5000
_FILE = Rule("the name of a table of weights", text(1000).accepts)


@dataclass(frozen=True, kw_only=True)
class Ratings(Procedure):
    """Everyone rates the same faces, each in an order of their own. By default, the model's."""

    kind: ClassVar[str] = "ratings"
    task: ClassVar[str] = "How do you rate this face?"

    name: str = setting("rating", text(50))
    faces: Sequence[FaceSetting] | str | None = setting(
        None, either(list_of(FACE, 2, _MOST_FACES), _FILE)
    )
    random_faces: int | None = setting(None, whole(2, _MOST_FACES))
    repeats: int = setting(1, whole(1, 20))
    points: int = setting(7, whole(2, 9))
    labels: Sequence[str] = setting(("Not at all", "Very"), list_of(text(30), 2, 2))

    def materials(self, source: Source) -> Materials:
        model, count = source.model, self.random_faces or 0
        if isinstance(self.faces, str):
            faces = source.table("faces", self.faces)
        elif self.faces is None and not count:
            faces = list(map(Named, model.faces, model.profiles()))
        else:
            faces = [source.named("faces", face) for face in self.faces or ()]
        random = np.random.default_rng(source.seed)
        faces += [Named(f"random {n + 1}", model.random(random)) for n in range(count)]
        if not 2 <= len(faces) <= _MOST_FACES:
            raise InvalidInputError(f"faces comes to {len(faces)}. Give 2 to {_MOST_FACES} faces.")
        names, weights = zip(*faces, strict=True)
        return {"faces": np.array(weights), "names": np.array(names)}

    def length(self, materials: Materials) -> int:
        return len(materials["faces"]) * self.repeats

    def course(self, materials: Materials) -> "Blocks":
        return Blocks(materials)

    @property
    def buttons(self) -> Sequence[tuple[str, str]]:
        ends = {1: self.labels[0], self.points: self.labels[1]}
        return [(str(point), ends.get(point, "")) for point in range(1, self.points + 1)]

    def samples(self, materials: Materials, run_seed: int, most: int) -> Floats:
        return materials["faces"]

    def choose(self, judgements: Sequence[float]) -> int:
        """The observer's number is the rating: it is rounded, and held to the scale."""
        return min(max(round(judgements[0]), 1), self.points)


class Blocks(Course):
    """Shows every face once before any is shown again, and none twice running."""

    def __init__(self, materials: Materials) -> None:
        self._faces, self._names = materials["faces"], materials["names"]
        self._block = 1
        self._due = list(range(len(self._faces)))  # the block's faces yet to be shown, in order
        self._last = -1

    def plan(self, random: np.random.Generator) -> tuple[Floats, Condition]:
        due = self._due
        if len(due) == len(self._faces):
            due = [at for at in due if at != self._last]
        at = due[random.integers(len(due))]
        condition = {"face": str(self._names[at]), "item": at + 1, "block": self._block}
        return self._faces[at : at + 1], condition

    def meet(self, trial: Trial) -> None:
        self._last = trial.condition["item"] - 1
        del self._due[self._due.index(self._last, bisect_left(self._due, self._last))]
        if not self._due:
            self._block, self._due = self._block + 1, list(range(len(self._faces)))
