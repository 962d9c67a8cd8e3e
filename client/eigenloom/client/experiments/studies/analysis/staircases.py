"""A psychometric function, PSE and JND for each run."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from eigenloom.client.experiments.sheets import INK
from eigenloom.client.experiments.studies.analysis.findings import (
    Findings,
    Row,
    about,
    participant_means,
    title,
    who,
)
from eigenloom.client.experiments.studies.analysis.plots import (
    COLOURS,
    Plot,
    side_by_side,
)
from eigenloom.client.experiments.studies.analysis.psychometric import (
    Psychometric,
    Tally,
    fit_psychometric,
)
from eigenloom.client.experiments.studies.procedures.staircases import Staircases, along
from eigenloom.client.experiments.studies.records import Record


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    design, materials = records[0].study.procedure, records[0].header.materials
    assert isinstance(design, Staircases)
    rows, tracks, fitted = [], [], []
    for record in records:
        levels = np.array([entry.trial.condition["level"] for entry in record.entries])
        tally = Tally.of(levels, np.array([e.answer.choice == 2 for e in record.entries], float))
        fit = fit_psychometric(tally, design.span)
        rows.append(about(record) | _estimates(fit))
        rows[-1] |= {f"true_{key}": value for key, value in record.truth.items()}
        tracks += _tracks(record, design)
        findings.figures[f"runs/{record.header.stem}"] = _figure(record, design, tally, fit)
        if fit.problem:
            findings.summary.append(f"No fit for {title(record)}: {fit.problem}.")
        else:
            fitted.append((record, fit))
            findings.faces[record.header.stem] = along(materials, fit.pse.value)
    findings.tables |= {"participants": rows, "staircases": tracks}
    steps = np.linspace(*design.span, 7)
    findings.add_sheet(
        "levels",
        f"From {design.labels[0]} to {design.labels[1]}",
        list(along(materials, steps)),
        [f"{level:.3g}" for level in steps.round(6)],
    )
    if fitted:
        _add_group(findings, design, fitted)


def _add_group(
    findings: Findings, design: Staircases, fits: Sequence[tuple[Record, Psychometric]]
) -> None:
    means = participant_means((record, [fit.pse.value, fit.jnd.value]) for record, fit in fits)
    group: Row = {"participants": len(means), "runs": len(fits)}
    for name, values in zip(("pse", "jnd"), means.T, strict=True):
        spread = float(np.std(values, ddof=1)) if len(values) > 1 else None
        group |= {name: float(np.mean(values)), f"{name}_sd": spread}
    findings.tables["group"] = [group]
    findings.summary.append(
        f"Mean PSE {group['pse']:.3g} and JND {group['jnd']:.3g}, in {_unit(design)}. "
        f"Participants fitted: {len(means)}."
    )
    plot = _curves("The fitted function of each run", design)
    levels = np.linspace(*design.span, 200)
    for _, fit in fits:
        plot.line(levels, fit.share(levels), COLOURS[0])
    findings.figures["group"] = plot.image()


def _estimates(fit: Psychometric) -> Row:
    row: Row = {}
    for name, estimate in (("pse", fit.pse), ("jnd", fit.jnd)):
        row |= dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
    row |= {"threshold_75": fit.pse.value + fit.jnd.value, "lapse": fit.lapse}
    return (dict.fromkeys(row) if fit.problem else row) | {"problem": fit.problem}


def _tracks(record: Record, design: Staircases) -> list[Row]:
    course = design.course(record.header.materials)
    record.replay(course)
    return [
        who(record)
        | {"staircase": number, "aim": staircase.aim, "trials": staircase.trials}
        | {"reversals": len(staircase.reversals), "reversal_mean": staircase.estimate}
        for number, staircase in enumerate(course.staircases, 1)
    ]


def _unit(design: Staircases) -> str:
    return "shares of the morph" if design.morph else f"SD of {design.axis}"


def _curves(heading: str, design: Staircases) -> Plot:
    share = f"Share of “{design.labels[1]}” answers"
    return Plot(heading, (f"Level, in {_unit(design)}", design.span), (share, (0, 1)))


def _figure(record: Record, design: Staircases, tally: Tally, fit: Psychometric) -> Image.Image:
    result = fit.problem or f"PSE {fit.pse.value:.3g}, JND {fit.jnd.value:.3g}"
    curve = _curves(f"{title(record)}: {result}", design)
    if not fit.problem:
        levels = np.linspace(*design.span, 200)
        curve.line(levels, fit.share(levels), INK)
        curve.line([fit.pse.low, fit.pse.high], [0.5, 0.5], COLOURS[1], 4)
    curve.dots(tally.levels, tally.yeses / tally.trials, COLOURS[0], 1.5 + tally.trials**0.5)
    tracks = Plot(
        "The four staircases", ("Trial", (0, record.header.trials)), ("Level", design.span)
    )
    for number, colour in enumerate(COLOURS, 1):
        own = [e.trial for e in record.entries if e.trial.condition["staircase"] == number]
        tracks.line([t.number for t in own], [t.condition["level"] for t in own], colour)
    return side_by_side(curve.image(), tracks.image())
