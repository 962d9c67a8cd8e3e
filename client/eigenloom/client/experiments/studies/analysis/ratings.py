"""Mean ratings, the raters' agreement, and the axis that the ratings make."""

from collections.abc import Sequence
from dataclasses import fields
from functools import partial

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Axis, Model
from eigenloom.client.experiments.studies.analysis.findings import (
    Findings,
    Row,
    about,
    by_participant,
    correlation,
    participant_means,
    shown,
    title,
)
from eigenloom.client.experiments.studies.procedures.ratings import Ratings
from eigenloom.client.experiments.studies.records import Record
from eigenloom.errors import InvalidInputError
from eigenloom.threads import map_ahead

_SHOWN_SD = (-3, -2, -1, 0, 1, 2, 3)
_FINE_SCALE = 5  # points; on a shorter one, many ratings must lie at its ends


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    model, design = findings.model, records[0].study.procedure
    assert isinstance(design, Ratings)
    faces, names = (records[0].header.materials[key] for key in ("faces", "names"))
    blocks = [_blocks(record, design.repeats, len(faces)) for record in records]
    runs = [_mean(ratings) for ratings in blocks]
    by_person = by_participant(zip(records, runs, strict=True))
    raters = {name: _mean(np.array(own)) for name, own in by_person.items()}
    table = np.array(list(raters.values()))
    persons = dict(zip(model.faces, model.persons or (), strict=False))
    groups = [persons.get(name, f"item {n}") for n, name in enumerate(names, 1)]

    # An axis travels without its folder, and this one must not pass for people's.
    name = design.name if records[0].header.by_person else f"{design.name} (simulated)"
    fit = partial(_axis, model, name, faces, groups)
    *axes, group_axis = map_ahead(fit, [*runs, _centred_mean(table)], threads=2)

    rows, captions, spreads = [], [], _spreads(np.transpose(runs))
    for record, ratings, repeated, axis, spread in zip(
        records, runs, blocks, axes, spreads, strict=True
    ):
        others = table[[name != record.header.participant for name in raters]]
        rows.append(about(record) | spread)
        rows[-1]["r_with_others"] = _shared_correlation(ratings, _mean(others))
        rows[-1]["retest_r"] = _shared_correlation(*repeated[:2]) if design.repeats > 1 else None
        if isinstance(axis, Axis):
            rows[-1] |= {"axis_score": axis.score, "axis_p_value": axis.p_value}
            if record.truth:
                rows[-1]["template_r"] = _recovery(model, axis, [record])
            findings.faces[record.header.stem] = axis.at(_SHOWN_SD[-1])
            note = "" if axis.above_chance else " (chance)"
            captions.append(f"{title(record)}\nscore {axis.score:.2f}{note}")
    findings.tables["participants"] = rows
    counts = np.isfinite(table).sum(axis=0).tolist()
    findings.tables["faces"] = [
        {"item": at + 1, "face": str(names[at]), "raters": counts[at]} | spread
        for at, spread in enumerate(_spreads(table))
    ]
    if captions:
        heading = f"Each run's axis at +{_SHOWN_SD[-1]} SD: {design.labels[1]}"
        own = list(findings.faces.values())
        findings.add_sheet("participants", heading, own, captions)
    alpha = cronbach_alpha(table)
    findings.tables["group"] = [{"raters": len(table), "cronbach_alpha": alpha}]
    if len(table) > 1:
        findings.summary.append(f"Agreement between raters: Cronbach's alpha {shown(alpha)}.")
    at_ends = np.isin(blocks, (1, design.points)).sum() / np.isfinite(blocks).sum()
    if design.points >= _FINE_SCALE and at_ends > 0.5:
        findings.summary.append(f"{at_ends:.0%} of the ratings are at an end of the scale.")
    _add_axis(findings, design, group_axis)
    if records[0].truth and isinstance(group_axis, Axis):
        recovery = findings.tables["group"][0]["template_r"] = _recovery(model, group_axis, records)
        findings.summary.append(f"Its r with the mean hidden template: {shown(recovery)}.")


def cronbach_alpha(table: Floats) -> float | None:
    """Of (raters, faces) ratings, from the raters who have rated every face."""
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < 2 or not (total := table.sum(axis=0).var()):
        return None
    return float(len(table) / (len(table) - 1) * (1 - table.var(axis=1).sum() / total))


def _add_axis(findings: Findings, design: Ratings, axis: Axis | str) -> None:
    if isinstance(axis, str):
        findings.summary.append(f"These ratings make no axis. {axis}")
        return
    findings.axis = axis
    findings.summary.append(f"Axis {axis}")
    findings.tables["group"][0] |= {
        f"axis_{item.name}": getattr(axis, item.name) for item in fields(axis) if item.repr
    }
    low, high = _SHOWN_SD[0], _SHOWN_SD[-1]
    findings.faces |= {"axis-low": axis.at(low), "axis-high": axis.at(high)}
    ends = {low: design.labels[0], high: design.labels[1]}
    verdict = "above" if axis.above_chance else "no better than"
    findings.add_sheet(
        "group",
        f"{design.name}: {axis.measure} {axis.score:.2f}, {verdict} chance",
        list(axis.at(_SHOWN_SD)),
        [f"{sd:+} SD\n{ends.get(sd, '')}" if sd else "0" for sd in _SHOWN_SD],
    )


def _axis(
    model: Model, name: str, faces: Floats, groups: Sequence[str], ratings: Floats
) -> Axis | str:
    """Return the axis, or the reason why there is none."""
    try:
        return model.axis_from(faces, ratings, name=name, groups=groups)
    except InvalidInputError as error:
        return str(error)


def _recovery(model: Model, axis: Axis, records: Sequence[Record]) -> float | None:
    """Return an axis's correlation with simulated raters' mean template, less the average face."""
    template = participant_means((each, each.truth["template"]) for each in records).mean(axis=0)
    return correlation(axis.direction, template - model.average)


def _blocks(record: Record, repeats: int, faces: int) -> Floats:
    """Return (repeats, faces) ratings, with NaN for those not yet given."""
    ratings = np.full((repeats, faces), np.nan)
    for trial, answer, *_ in record.entries:
        ratings[trial.condition["block"] - 1, trial.condition["item"] - 1] = answer.choice
    return ratings


def _mean(table: Floats) -> Floats:
    """Return the mean of what each column has, or NaN."""
    counts = np.isfinite(table).sum(axis=0)
    return np.asarray(np.nansum(table, axis=0) / np.where(counts, counts, np.nan))


def _centred_mean(table: Floats) -> Floats:
    """Return the mean rating of each face. A generous rater who stopped early lifts no face."""
    habits = _mean(table.T)
    return np.asarray(_mean(table - habits[:, None]) + habits.mean())


def _spreads(table: Floats) -> list[Row]:
    """Return the mean and the SD of what each column has."""
    counts, means = np.isfinite(table).sum(axis=0), _mean(table)
    deviations = np.sqrt(np.nansum((table - means) ** 2, axis=0) / np.maximum(counts - 1, 1))
    return [
        {"mean": mean if count else None, "sd": sd if count > 1 else None}
        for count, mean, sd in zip(counts, means.tolist(), deviations.tolist(), strict=True)
    ]


def _shared_correlation(first: Floats, second: Floats) -> float | None:
    both = np.isfinite(first + second)
    return correlation(first[both], second[both])
