"""The exact, finished pictures of a study's trials."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.studies.materials import Materials
from eigenloom.client.experiments.studies.trials import Procedure
from eigenloom.errors import InvalidInputError

_QUICK_VALUES = 50_000_000  # a few seconds of matching
_FEWEST_SAMPLES = 40
_PLAIN = Finish()


class Shown(NamedTuple):
    pictures: list[Pixels]
    achieved: dict[str, Any]  # empty unless the finish sets a luminance or a contrast


@dataclass(frozen=True)
class Studio:
    """Only `check` refuses a face. In a trial, each is matched as nearly as it can be."""

    model: Model
    finish: Finish

    def shown(self, weights: Floats) -> Shown:
        """Return the pictures of one trial's (n, rank) weights, and what to record of them."""
        (shown,) = self.all_shown([weights])
        return shown

    def all_shown(self, trials: Sequence[Floats]) -> Iterator[Shown]:
        """As `shown`, for several trials in one request."""
        faces = (face.image for face in self.model.stream(np.concatenate(trials)))
        for weights in trials:
            yield self._finished(list(islice(faces, len(weights))))
        # A call that is dropped before its end is cancelled, which costs both ends more.
        next(faces, None)

    def each(self, weights: Floats) -> Iterator[Pixels]:
        """Yield the pictures of (n, rank) weights, of which there may be too many to hold."""
        return (shown.pictures[0] for shown in self.all_shown(list(weights[:, None])))

    def check(self, procedure: Procedure, materials: Materials, run_seed: int) -> None:
        """Raise, while the study can still be changed, if a run's faces cannot be matched."""
        if not self._matches:
            return
        values = self.finish.pixels(self.model.shape) * math.prod(self.model.shape[2:])
        most = max(_QUICK_VALUES // values, _FEWEST_SAMPLES)
        for face in self.model.stream(procedure.samples(materials, run_seed, most)):
            self.finish.apply(face.image)

    def sized(self, size: tuple[int, int]) -> "Studio":
        return replace(self, finish=replace(self.finish, size=size))

    @property
    def _matches(self) -> bool:
        return self.finish.luminance is not None or self.finish.contrast is not None

    def _finished(self, images: list[Pixels]) -> Shown:
        if self.finish == _PLAIN:
            # A script may draw on its picture, so it gets one that can be written to.
            return Shown([image.copy() for image in images], {})
        pictures: list[Pixels] = []
        achieved: dict[str, Any] = {"matched": True}
        for number, image in enumerate(images, 1):
            try:
                finished = self.finish.apply(image)
            except InvalidInputError:
                finished, achieved["matched"] = self.finish.apply(image, strict=False), False
            pictures.append(finished.image)
            for name in ("luminance", "contrast", "clipped"):
                achieved[f"{name}_{number}"] = round(getattr(finished.achieved, name), 5)
        return Shown(pictures, achieved if self._matches else {})
