"""Two-choice reverse correlation, with the noise in weight space."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.settings import number, one_of, setting, whole
from eigenloom.client.experiments.studies.materials import (
    EIGENVECTORS,
    FACE,
    FaceSetting,
    Materials,
    Source,
)
from eigenloom.client.experiments.studies.trials import (
    MOST_TRIALS,
    Condition,
    Course,
    Procedure,
)


@dataclass(frozen=True, kw_only=True)
class ReverseCorrelation(Procedure):
    """Each trial shows the base face plus some noise, and the base face less the same noise.

    `equal` noise asks as much about each eigenvector. Noise scaled by their `deviations` looks
    more like real faces, but says little about the small eigenvectors in a study of usual length.
    """

    kind: ClassVar[str] = "reverse_correlation"
    task: ClassVar[str] = "Which face fits the description better?"

    trials: int = setting(300, whole(1, MOST_TRIALS))
    base: FaceSetting = setting("average", FACE)  # noqa: RUF009
    eigenvectors: str | None = setting(None, EIGENVECTORS)
    noise: str = setting("equal", one_of("equal", "deviations"))
    strength: float = setting(0.5, number(0.05, 3))  # at 1, the noise varies as much as faces do

    def materials(self, source: Source) -> Materials:
        varied = source.eigenvectors("eigenvectors", self.eigenvectors, 100)
        deviations = source.model.deviations[varied].astype(float)
        if self.noise == "equal":
            deviations[:] = np.sqrt(np.mean(deviations**2))
        base = source.face("base", self.base)
        return {"base": base, "varied": varied, "deviations": self.strength * deviations}

    def length(self, materials: Materials) -> int:
        return self.trials

    def course(self, materials: Materials) -> "Pairs":
        return Pairs(materials)

    @property
    def faces_shown(self) -> int:
        return 2


@dataclass(frozen=True)
class Pairs(Course):
    materials: Materials

    def plan(self, random: np.random.Generator) -> tuple[Floats, Condition]:
        base, deviations = self.materials["base"], self.materials["deviations"]
        noise = np.zeros(len(base))
        noise[self.materials["varied"]] = deviations * random.standard_normal(len(deviations))
        # The noise is as likely as its negative, so the sides need no counterbalancing.
        return np.array([base + noise, base - noise]), {}
