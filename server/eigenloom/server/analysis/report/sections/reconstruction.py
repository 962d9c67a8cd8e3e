"""Faces rebuilt from more and more eigenvectors."""

import numpy as np

from eigenloom.server.analysis.intervals import Estimate, estimates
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
from eigenloom.server.analysis.report.study import Study

TITLE = "Rebuilding a face, eigenvector by eigenvector"
IDEA = (
    "Start from the mean face and add the eigenvectors in order. The early ones set the broad "
    "pattern of light and dark; the late ones add the details of the faces that were learned."
)


def measure(study: Study) -> Result:
    # Evenly spaced in their square roots, since the error falls fastest at first.
    counts = sorted({round(root**2) for root in np.linspace(1, study.rank**0.5, 24)})
    quarter = round(study.rank / 4)
    learned, novel, removed, start = [], [], [], []
    for fit in study.fits(centre=True):
        errors = np.array([fit.rmse(slice(count)) for count in counts])
        learned.append(errors[:, fit.learned].mean(axis=1))
        novel.append(errors[:, ~fit.learned].mean(axis=1))
        held = np.square(fit.weights[~fit.learned])
        removed.append(held[:, :quarter].sum() / held.sum())
        start.append(fit.rmse(slice(0))[~fit.learned].mean())
    curves, share = [estimates(learned), estimates(novel)], Estimate.of(removed)
    finding = Finding(
        PAPER,
        "The eigenvectors with the larger eigenvalues are enough to approximate a face.",
        Verdict.above(share, 0.5),
        f"The first {quarter} eigenvectors, a quarter of them, give a novel face {share:.0%} of "
        f"all that the eigenvectors can give it. Its RMSE goes from {Estimate.of(start):.1f} with "
        f"the mean face alone to {curves[1][-1]:.1f} with {study.rank} eigenvectors.",
    )
    panel = Panel(
        "RMSE in grey levels",
        "Eigenvectors used",
        [Series("Learned faces", counts, curves[0]), Series("Novel faces", counts, curves[1])],
    )
    return Result(
        "PCA. The share is of the squared error that all the eigenvectors remove, and the claim "
        f"holds if it is above half. {study.repeats()}",
        [finding],
        [_gallery(study), Chart("The error that is left, by the number of eigenvectors.", [panel])],
        Table(
            {"Eigenvectors": "d", "RMSE of learned faces": ".1f", "RMSE of novel faces": ".1f"},
            list(zip(counts, *curves, strict=True)),
        ),
    )


def _gallery(study: Study) -> Gallery:
    fit = next(study.fits(centre=True))
    counts = sorted({0, fit.rank, *(-(-fit.rank // part) for part in (32, 12, 4, 2))})
    strips = []
    for name, among in (("Learned", fit.learned), ("Novel", ~fit.learned)):
        face = study.draw(among, 3, study.seeds[0])[-1:]
        pictures = [fit.rebuild(study.faces.pixels, face, count)[0] for count in counts]
        errors = [f"RMSE {fit.rmse(slice(count))[face[0]]:.1f}" for count in counts]
        photograph, called = study.faces.pixels[face[0]], study.faces.names[face[0]]
        strips.append(Strip(name, [*pictures, photograph], [*errors, called]))
    return Gallery(
        "Two faces of the first split, each rebuilt from more and more eigenvectors.",
        strips,
        ["Mean face", *(f"First {count}" for count in counts[1:]), "Photograph"],
    )
