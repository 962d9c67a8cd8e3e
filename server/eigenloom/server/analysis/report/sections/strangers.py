"""The article's two thresholds: is it a face, and is it someone who was learned?"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.content import (
    ARTICLE,
    Finding,
    Gallery,
    Result,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import SLOW_SPLITS, Study
from eigenloom.server.analysis.splits import some_of_each
from eigenloom.server.photos.face_set import FaceSet
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.codes import Marks
from eigenloom.server.space.science.recognition import Recognition, recognise
from eigenloom.server.training import TrainingOptions, train

TITLE = "Faces, strangers and non-faces"
IDEA = (
    "The eigenvectors rebuild a face better than anything else, so the error that is left, the "
    "distance from face space, says whether a picture is a face at all. A second threshold, on the "
    "distance to the nearest learned face, tells a known person from a stranger."
)

_PROBES = 12
_TILES = 6  # along each side of a scrambled face
_KNOWN, _NOVEL, _NON_FACES = "Known person", "Novel face", ("Upside down", "Scrambled")


class _Judged(NamedTuple):
    answers: dict[str, list[Recognition]]  # for each kind of picture
    samples: Sequence[Pixels]  # the first of each kind
    can_name: bool


def measure(study: Study) -> Result:
    splits = study.per_split(partial(_judged, study), study.splits[:SLOW_SPLITS], study.seeds)
    accepted: dict[str, list[float]] = {}
    named: dict[str, list[float]] = {}
    for split in splits:
        for kind, each in split.answers.items():
            accepted.setdefault(kind, []).append(float(np.mean([a.is_face for a in each])))
            if split.can_name:
                named.setdefault(kind, []).append(float(np.mean([bool(a.identity) for a in each])))
    firsts = [each[0] for each in splits[0].answers.values()]
    captions = [f"{a.distance:.1f}: {'a face' if a.is_face else 'not a face'}" for a in firsts]
    gallery = Gallery(
        "One picture of each kind, with its distance from face space in grey levels.",
        [Strip("", splits[0].samples, captions)],
        list(splits[0].answers),
    )
    faces = {kind: Estimate.of(each) for kind, each in accepted.items()}
    names = {kind: Estimate.of(each) for kind, each in named.items()}
    verdicts = {"Novel faces accepted": Verdict.above(faces[_NOVEL], 0.5)}
    for kind in _NON_FACES:
        verdicts[f"{kind} refused"] = Verdict.above(Estimate.of(1 - np.array(accepted[kind])), 0.5)
    result = (
        f"The test accepts {faces[_NOVEL]:.0%} of novel faces, {faces[_NON_FACES[0]]:.0%} of the "
        f"same faces upside down, and {faces[_NON_FACES[1]]:.0%} of them scrambled."
    )
    needs = []
    if _KNOWN in names:
        result += (
            f"\nIt gives a name to {names[_KNOWN]:.0%} of new photographs of known persons and, "
            f"wrongly, to {names[_NOVEL]:.0%} of the novel faces, who are strangers."
        )
    else:
        needs.append(
            "A threshold for strangers needs at least 6 persons, with several photographs of each. "
            "Say which faces are whose with --person."
        )
    claim = "Distance from face space tells a face from a non-face."
    return Result(
        "PCA, with the thresholds that training calibrates on the learned faces alone. Where a "
        "split's persons have several photographs, half are learned and the rest tested as known "
        f"persons; up to {_PROBES} pictures of each kind. The claim holds if most novel faces are "
        f"accepted and most of each non-face refused. {study.repeats(SLOW_SPLITS)}",
        [Finding.of_cases(ARTICLE, claim, verdicts, result)],
        [gallery],
        Table(
            {"Picture": "", "Taken for a face": ".0%", "Given a name": ".0%"},
            [[kind, share, names.get(kind)] for kind, share in faces.items()],
        ),
        needs,
    )


def _judged(study: Study, split: Marks, seed: int) -> _Judged:
    known = split & study.originals
    learned = known.copy()
    if study.by_person:
        learned[known] = some_of_each(study.persons[known], None, seed)
    model = _model(study, learned)
    others = study.draw(known & ~learned, _PROBES, seed)
    novel = study.faces.pixels[study.draw(~split, _PROBES, seed)]
    probes = {_KNOWN: study.faces.pixels[others]} if len(others) else {}
    probes[_NOVEL] = novel
    probes.update(zip(_NON_FACES, (novel[:, ::-1], _scrambled(novel, seed)), strict=True))
    return _Judged(
        {kind: recognise(model, each) for kind, each in probes.items()},
        [each[0].copy() for each in probes.values()],
        model.thresholds["identity"] is not None,
    )


def _model(study: Study, learned: Marks) -> FaceModel:
    chosen, faces = np.flatnonzero(learned), study.faces
    part = FaceSet(tuple(faces.names[at] for at in chosen), faces.pixels[chosen], faces.preparation)
    persons = tuple(map(str, study.persons[chosen])) if study.by_person else None
    return train(part, TrainingOptions(), Labelling(persons))


def _scrambled(faces: Pixels, seed: int) -> Pixels:
    """Shuffle the bands of rows, and of columns, of (n, H, W[, 3]) faces."""
    random = np.random.default_rng(seed)
    for axis in (1, 2):
        bands = np.array_split(faces, _TILES, axis)
        faces = np.concatenate([bands[at] for at in random.permutation(_TILES)], axis)
    return faces
