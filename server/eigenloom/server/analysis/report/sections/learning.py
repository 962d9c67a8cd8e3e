"""The learning curve of the paper's equation 5."""

from functools import partial

import numpy as np

from eigenloom.server.analysis.intervals import estimates
from eigenloom.server.analysis.report.content import (
    PAPER,
    Chart,
    Finding,
    Panel,
    Result,
    Series,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import SLOW_SPLITS, Study
from eigenloom.server.space.science.learning import learning_curve

TITLE = "Learning by error correction"
IDEA = (
    "The Widrow-Hoff rule shows the memory one face at a time, and teaches it the difference "
    "between that face and its recall. If it runs to its limit, every eigenvalue becomes 1 and "
    "every learned face is recalled perfectly. How near it gets depends on the learning rate."
)

_FACES = 50
_PASSES = 1000
_RATES = {"The paper's rate, 1/t": None, "A constant rate of 1": 1.0}
_EQUALISED = 0.9


def measure(study: Study) -> Result:
    lessons = [
        study.draw(split, _FACES, seed)
        for split, seed in zip(study.splits[:SLOW_SPLITS], study.seeds, strict=False)
    ]
    errors, medians = [], []
    for name, rate in _RATES.items():
        grams = (study.space.gram[np.ix_(faces, faces)] for faces in lessons)
        curves = study.per_split(partial(learning_curve, passes=_PASSES, rate=rate), grams)
        passes = curves[0].passes.tolist()
        errors.append(Series(name, passes, estimates([curve.errors for curve in curves])))
        medians.append(Series(name, passes, estimates([c.median_eigenvalues for c in curves])))
    falling, constant = (series.y[-1] for series in medians)
    finding = Finding.of_cases(
        PAPER,
        "Error correction makes the eigenvalues equal.",
        {series.name: Verdict.above(series.y[-1], _EQUALISED) for series in medians},
        f"After {_PASSES:,} passes at the paper's rate of 1/t, the median eigenvalue is "
        f"{falling:.2f}, where the limit is 1. At a constant rate it is {constant:.2f}.",
    )
    chart = Chart(
        "The error is the length of the difference between a face, of length 1, and its recall.",
        [
            Panel("Error of recall", "Passes over the faces", errors, log_x=True),
            Panel("Median eigenvalue", "Passes over the faces", medians, log_x=True, level=1),
        ],
    )
    return Result(
        f"Equation 5, from an empty memory, on up to {_FACES} learned faces of each split in a "
        f"fixed random order. The claim holds if the median eigenvalue passes {_EQUALISED} at both "
        f"rates. {study.repeats(SLOW_SPLITS)}",
        [finding],
        [chart],
        Table(
            {
                "Passes": "d",
                "Error at 1/t": ".3f",
                "Error at a constant rate": ".3f",
                "Median eigenvalue at 1/t": ".3f",
                "Median eigenvalue at a constant rate": ".3f",
            },
            list(zip(passes, *(series.y for series in errors + medians), strict=True)),
        ),
    )
