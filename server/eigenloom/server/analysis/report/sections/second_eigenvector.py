"""The paper's Figure 5: the first eigenvector, plus and minus the second."""

import numpy as np

from eigenloom.server.analysis.gram_space import Fit
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.content import (
    PAPER,
    Finding,
    Gallery,
    Result,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.contrasts import FEWEST_PERSONS, Contrast
from eigenloom.server.analysis.report.study import Study

TITLE = "Adding the second eigenvector"
IDEA = (
    "The second eigenvector alone is hard to read. Added to the first, it shows the largest way "
    "in which these faces differ. In the paper one sign gave a man and the other a woman, but that "
    "was a fact about its faces: in another set it may be lighting, hair or skin."
)

_DEVIATIONS = 2


def measure(study: Study) -> Result:
    model = study.whole_memory
    first, second = np.eye(2, model.space.rank)
    base, step = model.average[0] * first, _DEVIATIONS * model.deviations[1] * second
    pictures = [model.space.synthesize(unit, stretch=True) for unit in (first, second)]
    pictures += [model.space.synthesize(base + sign * step) for sign in (1, -1)]
    gallery = Gallery(
        "After the paper's Figure 5. The first eigenvector has its average weight, and the second "
        f"is added or taken away by {_DEVIATIONS} standard deviations of its own.",
        [Strip("", pictures, [""] * 4)],
        ["Eigenvector 1", "Eigenvector 2", "1 plus 2", "1 minus 2"],
    )
    scores = study.scores(study.contrasts, _accuracy)
    accuracy = {contrast: Estimate.of(each) for contrast, each in scores.items()}
    sex = next((contrast for contrast in accuracy if contrast.is_sex), None)
    findings, needs = [], []
    if sex:
        best = max(accuracy, key=lambda contrast: accuracy[contrast].mean)
        result = f"On novel faces its weight tells {sex} with an accuracy of {accuracy[sex]:.0%}."
        if best is not sex:
            result += f" It says more about {best}: {accuracy[best]:.0%}."
        claim = "The second eigenvector carries the sex of a face."
        findings.append(Finding(PAPER, claim, Verdict.above(accuracy[sex], 2 / 3), result))
    else:
        needs.append(
            "To test whether it carries sex here, pass --labels with a column named sex or "
            f"gender, for at least {FEWEST_PERSONS} persons of each."
        )
    if not accuracy:
        return Result("Autoassociator of all the faces.", figures=[gallery], needs=needs)
    return Result(
        "Autoassociator. A threshold on the second weight is fitted to the learned faces and "
        "tested on the novel ones. The claim holds if it is right for two faces in three. "
        f"{study.repeats()}",
        findings,
        [gallery],
        Table(
            {"Label": "", "Accuracy on novel faces": ".0%"},
            [[str(contrast), each] for contrast, each in accuracy.items()],
        ),
        needs,
    )


def _accuracy(contrast: Contrast, fit: Fit) -> float:
    _, margins = contrast.thresholds(fit.weights[:, 1:2], fit.learned)
    return contrast.accuracy(margins[:, 0] > 0, ~fit.learned)
