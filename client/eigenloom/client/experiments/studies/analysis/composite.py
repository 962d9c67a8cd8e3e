"""Each run's composite and, where the target is known, how near it came."""

from collections.abc import Sequence

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.client.experiments.sheets import INK
from eigenloom.client.experiments.studies.analysis.findings import (
    Findings,
    about,
    participant_means,
    shown,
    title,
    who,
)
from eigenloom.client.experiments.studies.analysis.plots import COLOURS, Plot
from eigenloom.client.experiments.studies.procedures.composite import Composite
from eigenloom.client.experiments.studies.records import Record


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    model, design = findings.model, records[0].study.procedure
    assert isinstance(design, Composite)
    rows, rounds, curves, captions = [], [], [], []
    for record in records:
        course = design.course(record.header.materials)
        guesses = [course.composite]
        for entry in record.entries:
            course.learn(entry.trial, entry.answer)
            guesses.append(course.composite)
        findings.faces[record.header.stem] = guesses[-1]
        rows.append(about(record) | {"recognised": record.entries[-1].answer.final})
        steps = sorted({round(n) for n in np.linspace(0, len(record.entries), 6)})
        faces = [guesses[step] for step in steps]
        labels = [f"Round {step}" if step else "Average face" for step in steps]
        captions.append(title(record))
        target = record.truth.get("template", record.header.materials.get("target"))
        if target is not None:
            distances = _distances(model, guesses, target)
            ratios = [d / distances[0] if distances[0] else None for d in distances]
            scores = [{"rmse": d, "ratio": r} for d, r in zip(distances, ratios, strict=True)]
            rows[-1] |= scores[-1]
            rounds += [who(record) | {"round": n} | score for n, score in enumerate(scores)]
            curves += [(record, np.array(ratios))] if distances[0] else []
            faces, labels = [*faces, target], [*labels, "Target"]
            captions[-1] += f"\ndistance {shown(ratios[-1])}"
        findings.add_sheet(
            f"runs/{record.header.stem}",
            f"{title(record)}: the composite, round by round",
            faces,
            labels,
        )
    composites = list(findings.faces.values())
    findings.add_sheet("participants", "Composites", composites, captions)
    findings.faces["group"] = participant_means(zip(records, composites, strict=True)).mean(axis=0)
    findings.tables |= {"participants": rows, "rounds": rounds}
    if curves:
        _add_progress(findings, curves, design.rounds)


def _distances(model: Model, guesses: Sequence[Floats], target: Floats) -> list[float]:
    """Return the RMS difference, in grey levels, of each guess's picture from the target's."""
    pictures = (face.image for face in model.stream([target, *guesses]))
    wanted = next(pictures).astype(np.float32)
    return [float(np.linalg.norm(picture - wanted)) / wanted.size**0.5 for picture in pictures]


def _add_progress(findings: Findings, curves: Sequence[tuple[Record, Floats]], rounds: int) -> None:
    top = max(1.0, *(float(curve.max()) for _, curve in curves))
    plot = Plot(
        "Distance from the target: each run, and the median",
        ("Round", (0, rounds)),
        ("Pixel distance, over the average face's", (0, top)),
    )
    for _, curve in curves:
        plot.line(range(len(curve)), curve, COLOURS[0], 1)
    # A run that has ended keeps its last composite.
    held = participant_means(
        (record, np.pad(curve, (0, rounds + 1 - len(curve)), "edge")) for record, curve in curves
    )
    median = np.median(held, axis=0)
    plot.line(range(rounds + 1), median, INK, 3)
    findings.figures["group"] = plot.image()
    findings.tables["group"] = [
        {"participants": len(held), "runs": len(curves), "median_ratio": float(median[-1])}
    ]
    findings.summary.append(
        f"The median composite is {median[-1]:.2f} times as far from its target as the average "
        "face is, in pixels."
    )
