"""Reading a category from each range of eigenvectors."""

from functools import partial

import numpy as np

from eigenloom.server.analysis.classifiers import identify
from eigenloom.server.analysis.gram_space import Fit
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

TITLE = "Where categories lie"
IDEA = (
    "What many faces share, such as their sex, should lie in the eigenvectors that many faces "
    "use: those with large eigenvalues. Here each novel face is put in the group whose mean it is "
    "nearer to, by one range of weights at a time."
)

_MOST_IN_CHART = 4


def measure(study: Study) -> Result:
    categories = [contrast for contrast in study.contrasts if contrast.is_category]
    scores = study.scores(categories, partial(_accuracies, ranges=list(study.ranges.values())))
    if not scores:
        return Result(
            needs=[
                "This needs a label that is a category, such as sex, with at least "
                f"{FEWEST_PERSONS} persons in each of two groups. Pass it with --labels."
            ]
        )
    names, verdicts, sentences = list(study.ranges), {}, []
    accuracy = {contrast: estimates(each) for contrast, each in scores.items()}
    for contrast, each in scores.items():
        later = each[:, 1:].mean(axis=1)
        lead = Estimate.of(100 * (each[:, 0] - later))
        verdicts[contrast.label] = Verdict.above(lead, 0)
        sentences.append(
            f"For {contrast}, eigenvectors {names[0]} score {accuracy[contrast][0]:.0%} and the "
            f"later ranges average {later.mean():.0%}, a gap of {lead:+.0f} percentage points."
        )
    claim = "Eigenvectors with larger eigenvalues are best for categories."
    series = [Series(c.label, range(len(names)), each) for c, each in accuracy.items()]
    panel = Panel(
        "Accuracy on novel faces",
        "Eigenvectors",
        series[:_MOST_IN_CHART],
        names,
        percent=True,
        level=0.5,
    )
    return Result(
        "Autoassociator; nearest class mean, by Euclidean distance, between a label's two "
        "commonest categories. The claim holds if the first range beats the mean of the others. "
        f"{study.repeats()} A split is passed over where a group lies wholly on one side.",
        [Finding.of_cases(PAPER, claim, verdicts, "\n".join(sentences))],
        [Chart("Accuracy by range of eigenvectors. The dashed line is guessing.", [panel])],
        Table(
            {"Label": "", "Eigenvectors": "", "Accuracy on novel faces": ".0%"},
            [
                [str(contrast), name, value]
                for contrast, each in accuracy.items()
                for name, value in zip(names, each, strict=True)
            ],
        ),
    )


def _accuracies(contrast: Contrast, fit: Fit, ranges: list[slice]) -> list[float]:
    known = fit.learned & (contrast.low | contrast.high)
    groups = contrast.high[known].astype(np.intp)
    guesses = (
        identify(weights[known], groups, weights, nearest="class", distance="euclidean")
        for weights in (fit.weights[:, each] for each in ranges)
    )
    return [contrast.accuracy(each == 1, ~fit.learned) for each in guesses]
