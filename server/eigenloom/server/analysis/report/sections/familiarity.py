"""Telling learned faces from novel ones, by range of eigenvectors."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.analysis.detection import d_prime, hit_rates, roc_area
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
from eigenloom.server.analysis.report.study import Study

TITLE = "Learned or novel?"
IDEA = (
    "A face seems familiar to the memory if its recall resembles it. Here the recall may use only "
    "one range of eigenvectors at a time, which shows where the information about individuals "
    "lies. The measure, d', is the gap between learned and novel faces in standard deviations: "
    "0 is guessing."
)

_FALSE_ALARMS = np.linspace(0, 1, 51)


def measure(study: Study) -> Result:
    names, measured, curves, whole = list(study.ranges), [], [], []
    for fit in study.fits():
        cosines = [fit.cosines(each) for each in (*study.ranges.values(), slice(None))]
        *scores, by_all = [(each[fit.learned], each[~fit.learned]) for each in cosines]
        measured.append([(d_prime(*pair), roc_area(*pair)) for pair in scores])
        curves.append([hit_rates(*pair, _FALSE_ALARMS) for pair in scores])
        whole.append(roc_area(*by_all))
    gaps, areas = np.array(measured).transpose(2, 0, 1)
    by_range, area = estimates(gaps), Estimate.of(whole)
    best = int(gaps.mean(axis=0).argmax())
    rocs = [
        Series(names[at], _FALSE_ALARMS.tolist(), estimates(np.array(curves)[:, at]))
        for at in sorted({0, best, len(names) - 1})
    ]
    chart = Chart(
        "Left: d' for each range, from the largest eigenvalues to the smallest. Right: the ROC "
        "curves of the first, the best and the last range. A higher curve is a better memory.",
        [
            Panel(
                "d', learned against novel",
                "Eigenvectors",
                [Series("", range(len(names)), by_range)],
                names,
                level=0,
            ),
            Panel(
                "Learned faces called learned",
                "Novel faces called learned",
                rocs,
                percent=True,
                percent_x=True,
            ),
        ],
    )
    overall = Finding(
        PAPER,
        "The memory tells learned faces from novel ones.",
        Verdict.above(area, 0.5),
        f"With every eigenvector the area under the ROC curve is {area:.2f}, where guessing gives "
        "0.5. A learned photograph is then recalled exactly, so this is memory for pictures rather "
        "than for persons.",
    )
    return Result(
        "Autoassociator. A face's score is the cosine between it and its Widrow-Hoff recall from "
        "the range. The second claim holds if the later half of the ranges beats the earlier half "
        "and the last range is the best; it holds in part if the peak comes sooner. It does not "
        "hold if the later half is worse than the earlier, or the last range worse than the "
        f"first. {study.repeats()}",
        [overall, _by_range(names, gaps)],
        [chart],
        Table(
            {"Eigenvectors": "", "d'": ".2f", "Area under the ROC curve": ".2f"},
            list(zip(names, by_range, estimates(areas), strict=True)),
        ),
    )


def _by_range(names: list[str], gaps: Floats) -> Finding:
    """Judge (splits, ranges) values of d'."""
    half, means = len(names) // 2, gaps.mean(axis=0)
    advantage = Estimate.of(gaps[:, -half:].mean(axis=1) - gaps[:, :half].mean(axis=1))
    ends = Estimate.of(gaps[:, -1] - gaps[:, 0])
    best, worst = int(means.argmax()), int(means.argmin())
    verdict = Verdict.above(advantage, 0)
    if verdict is Verdict.HOLDS and best < len(names) - 1:
        verdict = Verdict.IN_PART
    elif verdict is Verdict.UNCLEAR and ends.high <= 0:
        verdict = Verdict.FAILS
    trend = "rises" if (np.diff(means) > 0).all() else "does not rise"
    return Finding(
        PAPER,
        "Eigenvectors with smaller eigenvalues are best for recognising faces.",
        verdict,
        f"On these faces d' {trend} steadily toward the small eigenvalues. It is highest for "
        f"eigenvectors {names[best]}, at {Estimate.of(gaps[:, best]):.2f}, and lowest for "
        f"{names[worst]}, at {Estimate.of(gaps[:, worst]):.2f}. The later half of the ranges "
        f"differs from the earlier half by {advantage:+.2f}, and the last range from the first "
        f"by {ends:+.2f}.",
    )
