"""Each label's best single weight, beside its axis through all the weights."""

import numpy as np

from eigenloom.server.analysis.gram_space import Fit
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.content import (
    PAPER,
    Chart,
    Finding,
    Gallery,
    Panel,
    Result,
    Series,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.contrasts import FEWEST_PERSONS, Contrast
from eigenloom.server.analysis.report.study import Study
from eigenloom.server.photos.notes import note
from eigenloom.server.space.science.axes import Axis, fit_axis

TITLE = "One weight and a threshold"
IDEA = (
    "The simplest reading of a face takes one weight and asks whether it is above a threshold. "
    "Choosing that weight on the very faces that score it flatters the result, so it is also "
    "tested on novel ones. A label's axis, which uses every weight, shows how the label looks."
)

_PAPERS_ACCURACY = 0.88
_STEPS = (-2, -1, 0, 1, 2)  # in standard deviations of the label
_MOST_SHOWN = 5


def measure(study: Study) -> Result:
    scores = study.scores(study.contrasts, _held_out)
    if not scores:
        return Result(
            needs=[
                "This needs a label, a category or a number, that parts the persons into two "
                f"groups of at least {FEWEST_PERSONS}. Pass it with --labels."
            ]
        )
    novel = {contrast: Estimate.of(each) for contrast, each in scores.items()}
    ranked = sorted(novel, key=lambda contrast: -novel[contrast].mean)
    everyone = np.ones(len(study.persons), np.bool_)
    # A model's profiles would not do: they carry each face's brightness, and the paper's do not.
    weights = study.space.fit(everyone, centre=False).weights
    fitted = {contrast: contrast.thresholds(weights, everyone)[0] for contrast in ranked}
    axes = {contrast: _axis(study, contrast) for contrast in ranked}
    shown, best = ranked[:_MOST_SHOWN], ranked[0]
    cases = {f"{best.label} beats guessing": Verdict.above(novel[best], 0.5)}
    if Verdict.HOLDS in cases.values():  # otherwise a high fitted score is only flattery
        reached = Verdict.above(Estimate.of(fitted[best].max()), _PAPERS_ACCURACY)
        cases[f"It passes {_PAPERS_ACCURACY:.0%} when fitted to all"] = reached
    finding = Finding.of_cases(
        PAPER,
        "One weight can predict a category: 88% for race, in the study that the paper cites.",
        cases,
        "\n".join(
            f"For {contrast}, eigenvector {fitted[contrast].argmax() + 1} is best, with "
            f"{fitted[contrast].max():.0%} when fitted to all the faces; on novel faces the best "
            f"weight scores {novel[contrast]:.0%}."
            for contrast in shown
        ),
    )
    places = range(len(shown))
    panel = Panel(
        "Accuracy of the best single weight",
        "",
        [
            Series(
                "Fitted to all the faces", places, [Estimate.of(fitted[c].max()) for c in shown]
            ),
            Series("On novel faces", places, [novel[contrast] for contrast in shown]),
        ],
        [contrast.label for contrast in shown],
        joined=False,
        percent=True,
        level=0.5,
    )
    gallery = Gallery(
        "The average face, moved along each label's axis. Under the middle face is the score of a "
        "predictor that uses every weight; where p is above 0.05, shuffled labels do as well.",
        [_strip(study, axes[contrast]) for contrast in shown],
        [f"{step:+g} SD".replace("-", "−") if step else "Average" for step in _STEPS],
    )
    columns = {
        "Label": "",
        "Best eigenvector": "d",
        "Fitted to all": ".0%",
        "On novel faces": ".0%",
        "Axis measure": "",
        "Axis score": ".2f",
        "Shuffled score": ".2f",
        "p": ".3f",
    }
    rows = []
    for contrast in ranked:
        each, axis = fitted[contrast], axes[contrast].prediction
        single = str(contrast), int(each.argmax()) + 1, float(each.max()), novel[contrast]
        rows.append((*single, axis.measure, axis.score, axis.baseline, axis.p_value))
    unused = [name for name in study.labelling.labels if name not in {c.label for c in ranked}]
    return Result(
        "Autoassociator. A label is cut in two: its two commonest categories, or at its median. In "
        "each split the learned faces choose both the weight and its threshold. The claim holds if "
        "the best label beats 50% on novel faces and passes 88% when fitted to all, and in part "
        f"if only the first. {study.repeats()} An axis is the regression of the weights on the "
        "label; its score is ridge regression's, cross-validated by person.",
        [finding],
        [Chart("Each label by its best weight. The dashed line is guessing.", [panel]), gallery],
        Table(columns, rows),
        note(f"Left out, for want of two groups of {FEWEST_PERSONS} persons", unused),
    )


def _held_out(contrast: Contrast, fit: Fit) -> float:
    accuracies, margins = contrast.thresholds(fit.weights, fit.learned)
    return contrast.accuracy(margins[:, accuracies.argmax()] > 0, ~fit.learned)


def _axis(study: Study, contrast: Contrast) -> Axis:
    return fit_axis(
        study.whole_memory.profiles,
        study.labelling.labels[contrast.label],
        name=contrast.label,
        persons=study.persons.tolist(),
        seed=study.seeds[0],
    )


def _strip(study: Study, axis: Axis) -> Strip:
    space, score = study.whole_memory.space, axis.prediction
    pictures = [space.synthesize(axis.centre + step * axis.direction) for step in _STEPS]
    judged = f"{score.measure} {score.score:.2f}\np = {score.p_value:.3f}".replace("-", "−")
    low, high = (end.removesuffix(f" {axis.name}") for end in (axis.low, axis.high))
    return Strip(axis.name, pictures, [low, "", judged, "", high])
