"""What every study reports: each trial, each sitting, and anything that needs a second look."""

from collections.abc import Sequence

from eigenloom.client.experiments.studies.analysis.findings import Findings, title, who
from eigenloom.client.experiments.studies.records import Record

_OBSERVERS = {"person": "people", "simulated": "simulated observers", "script": "a script"}


def add_findings(findings: Findings, records: Sequence[Record]) -> None:
    header = records[0].header
    findings.tables["trials"] = [
        who(record)
        | {"trial": trial.number, "sitting": sitting, "time": time}
        | trial.condition
        | {"choice": answer.choice}
        | ({"final": answer.final} if record.study.procedure.can_end_early else {})
        | answer.timing
        | answer.achieved
        | {"seed": trial.seed, "model_hash": header.model_hash}
        for record in records
        for trial, answer, sitting, time in record.entries
    ]
    findings.tables["sittings"] = [
        who(record)
        | {"sitting": sitting["sitting"], "time": sitting["time"]}
        | {
            key: "x".join(map(str, value)) if isinstance(value, list | tuple) else value
            for key, value in (sitting["display"] or {}).items()
        }
        for record in records
        for sitting in record.sittings
    ]
    participants = len({record.header.participant for record in records})
    findings.summary.append(
        f"{header.study['procedure'].replace('_', ' ').capitalize()} on {header.model!r}, answered "
        f"by {_OBSERVERS[header.observer['kind']]}. Participants: {participants}. "
        f"Trials: {len(findings.tables['trials'])}."
    )
    settings = [record.header.observer.get("settings", {}) for record in records]
    if unlike := [key for key in settings[0] if any(s[key] != settings[0][key] for s in settings)]:
        findings.summary.append(f"The observers differ in {', '.join(unlike)}, and are pooled.")
    unfinished = [f"{title(r)} ({len(r.entries)} trials)" for r in records if not r.complete]
    if unfinished:
        findings.summary.append(f"Unfinished, and included: {'; '.join(unfinished)}.")
    if unmatched := [f"{title(r)} ({r.unmatched})" for r in records if r.unmatched]:
        findings.summary.append(
            f"Trials with a face past the limits of [finish], and included: "
            f"{'; '.join(unmatched)}. See `matched` in trials.csv."
        )
    unsynchronised = [
        title(record)
        for record in records
        if not all(entry.answer.timing.get("synchronised", True) for entry in record.entries)
    ]
    if unsynchronised:
        findings.summary.append(
            f"The display was not shown to be synchronised for: {'; '.join(unsynchronised)}. "
            "Their onsets and exposures may be out by a frame or more."
        )
