"""Simulated observers. They answer from the finished pictures, and never see a trial's weights."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.experiments.studies.analysis.psychometric import QUARTILE
from eigenloom.client.experiments.studies.blas import one_blas_thread
from eigenloom.client.experiments.studies.materials import Materials, Source
from eigenloom.client.experiments.studies.observers import Judge, Program
from eigenloom.client.experiments.studies.pictures import Studio
from eigenloom.client.experiments.studies.procedures.composite import Composite
from eigenloom.client.experiments.studies.procedures.ratings import Ratings
from eigenloom.client.experiments.studies.procedures.reverse_correlation import ReverseCorrelation
from eigenloom.client.experiments.studies.procedures.staircases import Staircases, along
from eigenloom.client.experiments.studies.study import Simulated
from eigenloom.client.experiments.studies.trials import Procedure, Trial, seed_from
from eigenloom.errors import InvalidInputError

_RETINA = 12_000  # values; a linear observer samples about this many of a larger picture


class Mind(NamedTuple):
    judge: Judge
    noise: float  # the SD that is added to each judgement
    truth: dict[str, Any]  # what an analysis should recover
    relative: bool = False  # whether `noise` is a multiple of the SD of the trial's judgements


class SimulatedObserver(Program):
    def __init__(
        self,
        studio: Studio,
        procedure: Procedure,
        materials: Materials,
        settings: Simulated,
        source: Source,
        participant: str,
    ) -> None:
        super().__init__(studio, procedure, "simulated")
        self._settings, self._materials, self._source = settings, materials, source
        # The same in each of a participant's runs, as a person's template is.
        self._random = np.random.default_rng(seed_from(source.seed, "template", participant))
        self._noise = 1.0 if settings.noise is None else settings.noise
        unused = ["template"] if isinstance(procedure, Staircases) else ["pse", "jnd"]
        for key in unused:
            if getattr(settings, key) is not None:
                raise InvalidInputError(f"{key} has no meaning for {procedure.kind}. Leave it out.")
        match procedure:
            case Ratings():
                self._mind = self._rater(procedure)
            case ReverseCorrelation():
                self._mind = self._matcher()
            case Staircases():
                self._mind = self._categoriser(procedure)
            case Composite():
                self._mind = self._witness()
            case _:
                raise InvalidInputError(f"No observer is built in for {procedure.kind}.")
        self.description |= {"settings": asdict(settings), "truth": self._mind.truth}

    def choose(self, trial: Trial, pictures: list[Pixels]) -> int:
        random, mind = np.random.default_rng([trial.seed, 1]), self._mind
        if random.random() < self._settings.guessing:
            return int(random.integers(self.procedure.choices)) + 1
        judgements = [mind.judge(picture) for picture in pictures]
        noise = mind.noise * (float(np.std(judgements)) if mind.relative else 1)
        return self.procedure.choose([each + random.normal(0, noise) for each in judgements])

    def _template(self) -> Floats:
        """Return the (rank,) weights of the face in mind: one that is named, or a random one."""
        source, agreement = self._source, self._settings.agreement
        if self._settings.template is not None:
            return source.face("template", self._settings.template)
        model = source.model
        shared = np.random.default_rng(seed_from(source.seed, "template")).normal(size=model.rank)
        own = self._random.normal(size=model.rank)
        scores = np.sqrt(agreement) * shared + np.sqrt(1 - agreement) * own
        return np.asarray(model.average + model.deviations * scores)

    def _seen(self, weights: Floats) -> Pixels:
        """Return the (n, values) retinal images of (n, rank) weights."""
        return np.array(list(map(_retinal, self.studio.each(weights))))

    def _rater(self, design: Ratings) -> Mind:
        template, faces = self._template(), self._materials["faces"]
        sample = faces[:: -(-len(faces) // 100)]
        ideal, average, *seen = self._seen(
            np.vstack([template, self._source.model.average, sample])
        )
        field = np.subtract(ideal, average, dtype=float)
        evidence = np.array([_response(image, field) for image in seen])
        centre, spread = evidence.mean(), _nonzero(evidence.std())
        # Signal and noise together fill the scale: its ends lie 2 SD from its middle.
        gain, middle = (design.points - 1) / 4 / np.hypot(1, self._noise), (design.points + 1) / 2

        def judge(picture: Pixels) -> float:
            return float(middle + gain * (_response(_retinal(picture), field) - centre) / spread)

        return Mind(judge, gain * self._noise, {"template": template})

    def _matcher(self) -> Mind:
        base, varied, deviations = (self._materials[k] for k in ("base", "varied", "deviations"))
        template = self._template()
        steps = np.zeros((len(varied), len(base)))
        steps[np.arange(len(varied)), varied] = deviations
        # Under a mask, or on a shape model, eigenvectors' pictures are no longer orthogonal. This
        # is the field whose response to each is still the template's weight on it. On a pixel
        # model with no finish, it is the template's picture less the base face's.
        above, below = np.split(self._seen(np.vstack([base + steps, base - steps])), 2)
        slopes = np.subtract(above, below, dtype=float)
        slopes /= 2
        wanted = (template - base)[varied] * deviations
        wanted /= _nonzero(np.linalg.norm(wanted))
        with one_blas_thread():
            field = np.linalg.lstsq(slopes @ slopes.T, wanted, rcond=None)[0] @ slopes
        # A pair's judgements differ by an SD of 2, and their two noises by sqrt(2) times each's.
        noise = self._noise * np.sqrt(2)
        return Mind(lambda each: _response(_retinal(each), field), noise, {"template": template})

    def _categoriser(self, design: Staircases) -> Mind:
        settings, (low, high) = self._settings, design.span
        pse = low + (high - low) * self._random.uniform(0.35, 0.65)
        pse = pse if settings.pse is None else settings.pse
        jnd = settings.jnd or self._noise * (high - low) * 0.06
        # The template is the difference of the two ends. Its response is read off against the
        # levels, since a shape model's pictures are not linear in them.
        levels = np.linspace(low, high, 21)
        seen = self._seen(along(self._materials, levels))
        field = np.subtract(seen[-1], seen[0], dtype=float)
        responses = np.maximum.accumulate([_response(image, field) for image in seen])

        def judge(picture: Pixels) -> float:
            return float(np.interp(_response(_retinal(picture), field), responses, levels) - pse)

        return Mind(judge, jnd / QUARTILE, {"pse": pse, "jnd": jnd})

    def _witness(self) -> Mind:
        named = self._settings.template is None and "target" in self._materials
        template = self._materials["target"] if named else self._template()
        target = self.studio.shown(template[None]).pictures[0].astype(np.float32)
        noise = 0.25 if self._settings.noise is None else self._noise

        def judge(picture: Pixels) -> float:
            difference = (picture - target).ravel()
            return -float(np.einsum("n,n", difference, difference))

        return Mind(judge, noise, {"template": template}, relative=True)


def _retinal(picture: Pixels) -> Pixels:
    step = max(round((picture.size / _RETINA) ** 0.5), 1)
    return picture[::step, ::step].ravel()


def _response(retinal: Pixels, field: Floats) -> float:
    return float(np.einsum("n,n", retinal.astype(float), field))  # without BLAS's threads


def _nonzero(spread: Any) -> float:
    if spread < 1e-6:
        raise InvalidInputError("template gives the observer nothing to go by. Give another face.")
    return float(spread)
