"""From the records of a study to its tables and pictures."""

import os
from collections.abc import Iterable
from typing import TypeAlias

from eigenloom.client import Model
from eigenloom.client.experiments.sheets import footnoted
from eigenloom.client.experiments.studies.analysis import (
    composite,
    ratings,
    reverse_correlation,
    staircases,
    trials,
)
from eigenloom.client.experiments.studies.analysis.findings import Findings, title
from eigenloom.client.experiments.studies.pooling import check_one_study
from eigenloom.client.experiments.studies.records import Record, read_records
from eigenloom.errors import InvalidInputError, ModelMismatchError

_Records: TypeAlias = Record | str | os.PathLike[str]

_ANALYSES = {
    "ratings": ratings.add_findings,
    "reverse_correlation": reverse_correlation.add_findings,
    "staircases": staircases.add_findings,
    "composite": composite.add_findings,
}


def analyse(model: Model, records: _Records | Iterable[_Records]) -> Findings:
    """Analyse records of one study, finished or not, or a folder of them, on their own `model`."""
    given = [records] if isinstance(records, Record | str | os.PathLike) else records
    records = [
        r for each in given for r in ([each] if isinstance(each, Record) else read_records(each))
    ]
    answered = [record for record in records if record.entries]
    if not answered:
        raise InvalidInputError("These records hold no trials yet.")
    check_one_study(answered)
    header = answered[0].header
    if header.model_hash != model.hash:
        raise ModelMismatchError(
            f"The records were made with the model {header.model!r} ({header.model_hash[:12]}), "
            f"not with {model.name!r} ({model.hash[:12]}). Serve the one that they were made with."
        )
    findings = Findings(model)
    trials.add_findings(findings, answered)
    if empty := [title(record) for record in records if not record.entries]:
        findings.summary.append(f"Left out, with no trials: {'; '.join(empty)}.")
    _ANALYSES[header.study["procedure"]](findings, answered)
    if header.observer["kind"] == "simulated":
        # A figure travels without its folder, and this one must not pass for people's data.
        for name, figure in findings.figures.items():
            findings.figures[name] = footnoted(figure, "Simulated answers")
    return findings
