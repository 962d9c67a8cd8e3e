"""The other-race simulation: a memory that sees much of one group and little of another."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.analysis.intervals import Estimate, estimates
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
from eigenloom.server.analysis.report.contrasts import FEWEST_PERSONS, Contrast
from eigenloom.server.analysis.report.study import Study

TITLE = "Unequal experience: the other-race effect"
IDEA = (
    "People find faces of an unfamiliar group harder to tell apart. A memory that learns mostly "
    "one group should do the same, because its eigenvectors describe how that group's faces "
    "differ. Each group takes its turn as the majority, so that what is measured is experience, "
    "and not something about either group's faces or photographs."
)

_MINORITY = 1 / 9  # of the majority's number
_MOST_IN_CHART = 3


def measure(study: Study) -> Result:
    asked = study.options.group
    contrasts = [c for c in study.contrasts if (c.label in asked if asked else c.is_category)]
    if not contrasts:
        return Result(
            needs=[
                "This needs a label that groups the faces, such as ethnicity, with at least "
                f"{FEWEST_PERSONS} persons in each of two groups. Pass it with --labels."
            ]
        )
    findings, charts = [], []
    rows: list[list[str | float | Estimate]] = []
    for contrast in contrasts:
        sizes = _sizes(study, contrast)
        # (splits, the majority group, the tested group, error or likeness)
        measured = np.array([_simulate(study, contrast, sizes, seed) for seed in study.seeds])
        findings.append(_finding(contrast, sizes, measured))
        charts.append(_chart(contrast, measured))
        rows += [
            [contrast.label, mostly, tested, *sizes, *estimates(measured[:, first, second])]
            for first, mostly in enumerate(contrast.ends)
            for second, tested in enumerate(contrast.ends)
        ]
    columns = {
        "Label": "",
        "Learned mostly": "",
        "Novel faces": "",
        "Majority learned": "d",
        "Minority learned": "d",
        "Tested in each group": "d",
        "RMSE": ".1f",
        "Likeness": ".3f",
    }
    return Result(
        "Autoassociator; one face a person, with about nine of the majority to each of the "
        "minority. The smaller group sets the numbers for both. Both memories of a split are "
        "tested on the same novel faces. Likeness is the mean cosine between the recalls of two "
        "persons of one group. The claim holds if, over both groups, being the minority raises "
        f"both the error and the likeness. {study.repeats()}",
        findings,
        charts[:_MOST_IN_CHART],
        Table(columns, rows),
    )


def _sizes(study: Study, contrast: Contrast) -> tuple[int, int, int]:
    """Return how many persons are learned of the majority and the minority, and tested of each."""
    persons = min(len(np.unique(study.persons[group])) for group in (contrast.low, contrast.high))
    tested = persons // 3
    return persons - tested, max(1, round((persons - tested) * _MINORITY)), tested


def _simulate(study: Study, contrast: Contrast, sizes: tuple[int, int, int], seed: int) -> Floats:
    """Return the (2, 2, 2) errors and likenesses, by the majority and then the tested group."""
    many, few, tested = sizes
    # A person may be in both groups, as with an expression. One order of persons serves both, so
    # that they test the same persons, and no face of those is learned.
    turn = np.random.default_rng(seed).permutation(len(study.persons))[study.persons]
    drawn = []
    for group in (contrast.low, contrast.high):
        faces = study.draw(group, len(np.unique(study.persons[group])), seed)
        drawn.append(faces[turn[faces].argsort()])
    strangers = np.isin(study.persons, [study.persons[faces[:tested]] for faces in drawn])
    measured = np.empty((2, 2, 2))
    for mostly in (0, 1):
        learned = np.zeros(len(study.persons), np.bool_)
        learned[drawn[mostly][-many:]] = learned[drawn[1 - mostly][-few:]] = True
        fit = study.space.fit(learned & ~strangers, centre=False)
        errors = fit.rmse(slice(None))
        for side, faces in enumerate(drawn):
            weights = fit.weights[faces[:tested]]
            recalls = weights / np.linalg.norm(weights, axis=1, keepdims=True)
            pairs = (recalls @ recalls.T)[np.triu_indices(tested, 1)]
            measured[mostly, side] = errors[faces[:tested]].mean(), pairs.mean()
    return measured


def _finding(contrast: Contrast, sizes: tuple[int, int, int], measured: Floats) -> Finding:
    as_minority = (measured[:, 0, 1] + measured[:, 1, 0]) / 2
    as_majority = (measured[:, 0, 0] + measured[:, 1, 1]) / 2
    error, alike = estimates(as_minority - as_majority)
    return Finding.of_cases(
        PAPER,
        f"The group that is seen less is recalled worse, and looks more alike ({contrast.label}).",
        {"Recalled worse": Verdict.above(error, 0), "More alike": Verdict.above(alike, 0)},
        f"The memory learned {sizes[0]} persons of one group of {contrast} and {sizes[1]} of the "
        f"other. Being the minority changes a novel face's RMSE by {error:+.1f} grey levels, and "
        f"the likeness between two persons' recalls by {alike:+.3f}.",
    )


def _chart(contrast: Contrast, measured: Floats) -> Chart:
    panels = [
        Panel(
            title,
            "The group that was mostly learned",
            [
                Series(end, (0, 1), estimates(measured[:, :, group, at]))
                for group, end in enumerate(contrast.ends)
            ],
            contrast.ends,
        )
        for at, title in enumerate(("RMSE of novel faces", "Likeness of different persons"))
    ]
    return Chart(
        f"One line for the novel faces of each group of {contrast.label}. If experience matters, "
        "each line is lower at the end where its own group was the majority.",
        panels,
    )
