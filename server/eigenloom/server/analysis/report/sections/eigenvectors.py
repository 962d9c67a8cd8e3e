"""The paper's Figure 4: the first eigenvectors as pictures."""

import numpy as np

from eigenloom.server.analysis.intervals import estimates
from eigenloom.server.analysis.report.content import (
    PAPER,
    Finding,
    Gallery,
    Result,
    Strip,
    Table,
    Verdict,
)
from eigenloom.server.analysis.report.study import Study

TITLE = "What the eigenvectors look like"
IDEA = (
    "An eigenvector has one value for each pixel, so it can be shown as a picture. The first is "
    "what the faces have in common. Each later one is the strongest pattern of difference that "
    "the earlier ones leave."
)

_SHOWN = 5
_ALIKE = 0.99


def measure(study: Study) -> Result:
    model = study.whole_memory
    units, numbers = np.eye(_SHOWN, model.space.rank), range(1, _SHOWN + 1)
    means = (fit.weights[fit.learned].mean(axis=0) for fit in study.fits())
    cosines = estimates([np.abs(mean[:_SHOWN]) / np.linalg.norm(mean) for mean in means])
    values = model.eigenvalues[:_SHOWN].tolist()
    gallery = Gallery(
        "After the paper's Figure 4. The five eigenvectors with the largest eigenvalues, from all "
        "the faces, each spread from black to white. An eigenvector's sign is a convention: its "
        "negative would serve as well.",
        [
            Strip(
                "",
                [model.space.synthesize(unit, stretch=True) for unit in units],
                [f"eigenvalue {value:.3g}" for value in values],
            )
        ],
        [f"Eigenvector {number}" for number in numbers],
    )
    finding = Finding(
        PAPER,
        "The first eigenvector is a general face prototype.",
        Verdict.above(cosines[0], _ALIKE),
        f"Its cosine with the mean of the learned faces is {cosines[0]:.5f}, where 1 is the same "
        f"picture. It holds {values[0] / model.eigenvalue_total:.1%} of the eigenvalues' sum.",
    )
    return Result(
        f"Autoassociator. The claim holds if the cosine is above {_ALIKE}. {study.repeats()}",
        [finding],
        [gallery],
        Table(
            {"Eigenvector": "d", "Eigenvalue": ".4f", "Cosine with the mean face": ".5f"},
            list(zip(numbers, values, cosines, strict=True)),
        ),
    )
