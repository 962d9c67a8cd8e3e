"""How the variance is shared among the eigenvectors."""

import numpy as np

from eigenloom.server.analysis.intervals import Estimate, estimates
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

TITLE = "The eigenvalues"
IDEA = (
    "An eigenvalue says how much the faces vary along its eigenvector. If the eigenvalues fall "
    "quickly, a few weights can stand in for thousands of pixels."
)

_VARIANCE = 0.95


def measure(study: Study) -> Result:
    variances, shares, needed, spared = [], [], [], []
    for fit in study.fits(centre=True):
        values = fit.scatter
        variances.append(values[: study.rank] / (fit.learned.sum() - 1))
        shares.append(values.cumsum()[: study.rank] / values.sum())
        needed.append(fit.count_for(_VARIANCE))
        spared.append(1 - needed[-1] / fit.rank)
    numbers, each, reached = range(1, study.rank + 1), estimates(variances), estimates(shares)
    count, dropped = Estimate.of(needed), Estimate.of(spared)
    shed = Estimate.of(1 - np.array(needed) / study.space.pixels)
    finding = Finding.of_cases(
        ARTICLE,
        "Keeping 95% of the variance removes most of the data.",
        {
            "Far fewer weights than values": Verdict.above(shed, 0.5),
            "Most eigenvectors dropped": Verdict.above(dropped, 0.5),
        },
        f"It takes {count:.0f} eigenvectors, which lets {dropped:.0%} of them go. A face of "
        f"{study.space.pixels:,} values is then about {count.mean:.0f} weights. The first "
        f"eigenvector alone holds {reached[0]:.0%} of the variance.",
    )
    chart = Chart(
        "The eigenvalues of the learned faces, on a logarithmic scale, and their running sum. The "
        "dashed line is 95%.",
        [
            Panel("Eigenvalue", "Eigenvector", [Series("", numbers, each)], log_y=True),
            Panel(
                "Share of the variance",
                "Eigenvectors kept",
                [Series("", numbers, reached)],
                percent=True,
                level=_VARIANCE,
            ),
        ],
    )
    return Result(
        "PCA. An eigenvalue is the variance of the learned faces' weights. The claim holds if a "
        "face has under half as many weights as values, and over half of the eigenvectors can be "
        f"dropped. {study.repeats()}",
        [finding],
        [chart],
        Table(
            {"Eigenvector": "d", "Eigenvalue": ",.0f", "Share of variance so far": ".1%"},
            list(zip(numbers, each, reached, strict=True)),
        ),
    )
