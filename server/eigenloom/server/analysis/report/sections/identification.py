"""The article's recogniser: naming the person in a new photograph."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.analysis.classifiers import identify
from eigenloom.server.analysis.intervals import estimates
from eigenloom.server.analysis.report.content import (
    ARTICLE,
    Chart,
    Finding,
    Panel,
    Result,
    Series,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import Study
from eigenloom.server.analysis.splits import some_of_each
from eigenloom.server.space.science.codes import Codes, Marks, codes_of

TITLE = "Naming the person"
IDEA = (
    "To name the person in a new photograph, find its weights and look for the nearest learned "
    "face, or the person whose mean face is nearest."
)

_NEAREST = ("neighbour", "class")


def measure(study: Study) -> Result:
    # One copy of each photograph takes part, so that none is recognised from itself.
    faces = np.flatnonzero(study.originals)
    named = study.labelling.persons
    persons = codes_of([named[face] for face in faces] if named else faces.tolist())
    sizes = np.bincount(persons)
    if len(sizes) < 2 or sizes.max() < 2:
        return Result(
            needs=[
                "This needs two or more persons, and more than one photograph of some of them. "
                "Say which faces are whose with --person."
            ]
        )
    counts = sorted({round(count) for count in np.geomspace(1, ((sizes + 1) // 2).sum() - 1, 12)})
    accuracies = []
    for seed in study.seeds:
        known, learned = some_of_each(persons, None, seed), np.zeros(len(study.copies), np.bool_)
        learned[faces[known]] = True
        weights = study.space.fit(learned).weights[faces]
        accuracies.append(
            [
                [_accuracy(weights[:, :count], persons, known, nearest) for count in counts]
                for nearest in _NEAREST
            ]
        )
    curves = [estimates(each) for each in np.array(accuracies).swapaxes(0, 1)]
    chance = float((sizes // 2).max() / (sizes // 2).sum())
    finding = Finding(
        ARTICLE,
        "The nearest face in face space tells who a known person is.",
        Verdict.above(curves[0][-1], chance),
        f"With {counts[-1]} eigenvectors the nearest face names the right one of {len(sizes)} "
        f"persons for {curves[0][-1]:.0%} of new photographs, and the nearest class for "
        f"{curves[1][-1]:.0%}. Guessing would score {chance:.1%}.",
    )
    series = [
        Series(f"Nearest {n}", counts, curve) for n, curve in zip(_NEAREST, curves, strict=True)
    ]
    panel = Panel(
        "New photographs named rightly",
        "Eigenvectors used",
        series,
        log_x=True,
        percent=True,
        level=chance,
    )
    return Result(
        "PCA of a random half of each person's photographs, without duplicates; the other half is "
        "named by Euclidean distance. The claim holds if the nearest face beats always guessing "
        f"the commonest person. {study.repeats()}",
        [finding],
        [Chart("Recognition by the number of eigenvectors. The dashed line is guessing.", [panel])],
        Table(
            {"Eigenvectors": "d", "Nearest neighbour": ".1%", "Nearest class": ".1%"},
            list(zip(counts, *curves, strict=True)),
        ),
    )


def _accuracy(weights: Floats, persons: Codes, known: Marks, nearest: str) -> float:
    guesses = identify(
        weights[known], persons[known], weights[~known], nearest=nearest, distance="euclidean"
    )
    return float((guesses == persons[~known]).mean())
