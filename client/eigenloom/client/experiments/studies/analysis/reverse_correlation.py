"""Classification images, for each run and for the group."""

from collections.abc import Sequence
from functools import reduce
from itertools import chain
from operator import add

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client.experiments.studies.analysis.classification import CUT_OFF, Evidence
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
from eigenloom.client.experiments.studies.records import Record


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    materials = records[0].header.materials
    base, varied, deviations = (materials[key] for key in ("base", "varied", "deviations"))

    def add_image(name: str, evidence: Evidence) -> Floats:
        """Every image is as far from the base face as a typical trial's faces were."""
        offset = np.zeros_like(base)
        offset[varied] = evidence.template(deviations) * np.linalg.norm(deviations)
        findings.faces[name] = base + offset
        return offset

    rows: list[Row] = []
    captions: list[str] = []

    def add_run(record: Record) -> Evidence:
        chosen = np.array(
            [trial.weights[answer.choice - 1] for trial, answer, *_ in record.entries]
        )
        random = np.random.default_rng(record.header.seed)
        evidence = Evidence.of((chosen - base)[:, varied] / deviations, random)
        offset = add_image(record.header.stem, evidence)
        left = np.mean([entry.answer.choice == 1 for entry in record.entries])
        rows.append(about(record) | _statistics(evidence) | {"left_share": float(left)})
        if (template := record.truth.get("template")) is not None:
            rows[-1]["template_r"] = correlation(offset[varied], (template - base)[varied])
        note = "" if evidence.informative else " (chance)"
        captions.append(f"{title(record)}\ninfoVal {shown(evidence.infoval, '.1f')}{note}")
        return evidence

    # Added up as it comes, since each run's evidence takes megabytes. However many runs someone
    # did, they weigh no more than one whole run.
    people, whole = by_participant(zip(records, records, strict=True)), records[0].header.trials
    group = reduce(add, (reduce(add, map(add_run, own)).capped(whole) for own in people.values()))
    findings.add_sheet(
        "participants", "Classification images", list(findings.faces.values()), captions
    )
    offset = add_image("group", group)
    findings.faces["group-anti"] = base - offset
    verdict = "above" if group.informative else "no better than"
    findings.add_sheet(
        "group",
        f"The group: infoVal {shown(group.infoval, '.1f')}, {verdict} chance",
        [findings.faces["group-anti"], base, findings.faces["group"]],
        ["Anti-image", "Base face", "Classification image"],
    )
    findings.tables["participants"] = rows
    findings.tables["group"] = [
        {"participants": len(people), "runs": len(rows), "trials": group.trials}
        | _statistics(group)
    ]
    if "template" in records[0].truth:
        template = participant_means((r, r.truth["template"]) for r in records).mean(axis=0)
        agreement = correlation(offset[varied], (template - base)[varied])
        findings.tables["group"][0]["template_r"] = agreement
    findings.summary += [
        f"The group's image is {verdict} chance: infoVal {shown(group.infoval)}, "
        f"p = {group.p_value:.2g}, split-half reliability {shown(group.reliability)}.",
        f"{sum(row['informative'] for row in rows)} of {len(rows)} runs pass the "
        f"infoVal cut-off of {CUT_OFF}.",
    ]
    recovered = participant_means(
        (record, row["template_r"])
        for record, row in zip(chain(*people.values()), rows, strict=True)
        if row.get("template_r") is not None
    )
    if len(recovered):
        findings.summary.append(f"Mean r with the hidden templates: {np.mean(recovered):.2f}.")


def _statistics(evidence: Evidence) -> Row:
    names = ("infoval", "p_value", "informative", "split_half", "reliability")
    return {name: getattr(evidence, name) for name in names}
