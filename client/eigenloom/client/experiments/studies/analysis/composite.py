"""Each run's composite and, where the target is known, how near it came."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.sheets import INK, thumbnail
from eigenloom.client.experiments.studies.analysis.findings import (
    Findings,
    about,
    participant_means,
    shown,
    title,
    who,
)
from eigenloom.client.experiments.studies.analysis.plots import COLOURS, Plot
from eigenloom.client.experiments.studies.procedures.composite import Composite, centre
from eigenloom.client.experiments.studies.records import Record
from eigenloom.threads import map_ahead


class Run(NamedTuple):
    record: Record
    composite: Floats  # (rank,)
    steps: dict[int, Image.Image]  # the best guess after a few of the rounds, from 0 to the last
    target: Image.Image | None
    distances: list[float]  # of each guess from any target: the RMS difference, in grey levels


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    design = records[0].study.procedure
    assert isinstance(design, Composite)
    rows, rounds, curves, captions, thumbnails = [], [], [], [], []
    # Any replay stays on this thread: two at once would only fight over the interpreter.
    guessed = ((record, _guesses(record)) for record in records)
    runs = map_ahead(partial(_drawn, findings.model), guessed, threads=2)
    for record, composite, steps, target, distances in runs:
        findings.faces[record.header.stem] = composite
        rows.append(about(record) | {"recognised": record.entries[-1].answer.final})
        faces = list(steps.values())
        labels = [f"Round {step}" if step else "Average face" for step in steps]
        thumbnails.append(faces[-1])
        captions.append(title(record))
        if target is not None:
            ratios = [d / distances[0] if distances[0] else None for d in distances]
            scores = [{"rmse": d, "ratio": r} for d, r in zip(distances, ratios, strict=True)]
            rows[-1] |= scores[-1]
            rounds += [who(record) | {"round": n} | score for n, score in enumerate(scores)]
            curves += [(record, np.array(ratios))] if distances[0] else []
            faces, labels = [*faces, target], [*labels, "Target"]
            captions[-1] += f"\ndistance {shown(ratios[-1])}"
        heading = f"{title(record)}: the composite, round by round"
        findings.add_thumbnails(f"runs/{record.header.stem}", heading, faces, labels)
    findings.add_thumbnails("participants", "Composites", thumbnails, captions)
    composites = list(findings.faces.values())
    findings.faces["group"] = participant_means(zip(records, composites, strict=True)).mean(axis=0)
    findings.tables |= {"participants": rows, "rounds": rounds}
    if curves:
        _add_progress(findings, curves, design.rounds)


def _guesses(record: Record) -> list[Floats]:
    """Return the best guess at the start, and after each round.

    Each but the last is the centre of the next grid, as `outcome` makes sure.
    """
    composite = record.outcome()
    assert composite is not None
    between = (centre(entry.trial) for entry in record.entries[1:])
    return [record.header.materials["average"], *between, composite]


def _drawn(model: Model, guessed: tuple[Record, list[Floats]]) -> Run:
    """Make each picture once, both to measure it and to show it."""
    record, guesses = guessed
    steps = sorted({round(n) for n in np.linspace(0, len(record.entries), 6)})
    target = record.truth.get("template", record.header.materials.get("target"))
    if target is None:
        faces = model.stream(guesses[step] for step in steps)
        small = {step: thumbnail(face.image) for step, face in zip(steps, faces, strict=True)}
        return Run(record, guesses[-1], small, None, [])
    pictures = (face.image for face in model.stream([target, *guesses]))
    wanted, small, distances = next(pictures), {}, []
    for step, picture in enumerate(pictures):
        distances.append(_distance(picture, wanted))
        if step in steps:
            small[step] = thumbnail(picture)
    return Run(record, guesses[-1], small, thumbnail(wanted), distances)


def _distance(picture: Pixels, wanted: Pixels) -> float:
    difference = np.subtract(picture, wanted, dtype=np.int32).ravel()
    return math.sqrt(np.einsum("n,n", difference, difference, dtype=np.int64) / wanted.size)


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
