"""The paper's Figure 3: faces made again from their weights."""

import numpy as np

from eigenloom.server.analysis.intervals import Estimate, estimates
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
from eigenloom.server.space.science.recall import recall

TITLE = "Faces as sums of eigenvectors"
IDEA = (
    "The paper stores faces in a memory, and takes the memory apart into eigenvectors. A face's "
    "weights say how much of each eigenvector it holds, and adding the eigenvectors in those "
    "amounts draws it again. A face that was never learned can only be drawn from the ones that "
    "were."
)


def measure(study: Study) -> Result:
    errors = []
    for fit in study.fits():
        rmse = fit.rmse(slice(None))
        errors.append([rmse[fit.learned].mean(), rmse[~fit.learned].mean()])
    learned, novel = estimates(errors)
    gap = Estimate.of(np.diff(errors))

    split, seed = study.splits[0], study.seeds[0]
    model = study.memory(split)
    shown = np.concatenate([study.draw(split, 5, seed), study.draw(~split, 2, seed)])
    photographs = study.faces.pixels[shown]
    strips = [Strip("Photograph", list(photographs), [study.faces.names[face] for face in shown])]
    for name, rule in (("From its weights", "widrow-hoff"), ("With the eigenvalues", "hebbian")):
        made = recall(model.space, model.eigenvalues, photographs, rule=rule)
        strips.append(Strip(name, list(made.pictures), [f"RMSE {e:.1f}" for e in made.rmse]))
    gallery = Gallery(
        f"After the paper's Figure 3. Each face is made from all {model.space.rank} eigenvectors "
        "of the first split. The last row also multiplies each weight by its eigenvalue, as the "
        "Hebbian equation 4 does, so the first eigenvector drowns the rest.",
        strips,
        ["Learned" if split[face] else "Novel" for face in shown],
    )
    finding = Finding(
        PAPER,
        "Learned faces come back in detail, and novel ones only roughly.",
        Verdict.above(gap, 1),
        f"Learned faces come back with an RMSE of {learned.mean:.1f} grey levels, and novel faces "
        f"with {novel:.1f}.",
    )
    return Result(
        "Autoassociator, with every eigenvector and without the eigenvalues (the Widrow-Hoff form "
        "of equation 4). The claim holds if novel faces are more than one grey level worse. "
        + study.repeats(),
        [finding],
        [gallery],
        Table({"Faces": "", "RMSE": ".2f"}, [["learned", learned], ["novel", novel]]),
    )
