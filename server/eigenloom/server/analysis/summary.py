"""An evaluation's outcomes, as JSON and in words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from math import fsum
from typing import Any

from eigenloom.server.analysis.evaluation import Outcome
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.options import EvaluationOptions
from eigenloom.server.photos.notes import listed

FORMAT_VERSION = 1


def summarise(
    outcomes: Sequence[Outcome],
    names: Sequence[str],
    persons: Sequence[str] | None,
    options: EvaluationOptions,
) -> dict[str, Any]:
    """Return the figures of `evaluate --json`. Counts are summed over the splits."""
    tested = sum(len(each.guesses) for each in outcomes)
    errors = sum(len(each.wrong) for each in outcomes)
    rmse = [value for each in outcomes for value in each.rmse]
    called = list(dict.fromkeys(persons or names))
    mistakes = Counter((face, each.guesses[face]) for each in outcomes for face in each.wrong)
    pairs = {tuple(sorted(pair)) for each in outcomes for pair in each.copies.items()}
    return {
        "version": FORMAT_VERSION,
        "errors": errors,
        "tested": tested,
        "accuracy": 1 - errors / tested if tested else None,
        "strangers": len(rmse) - tested,
        "rmse": fsum(rmse) / len(rmse),
        "duplicates": {
            "pairs": [[names[face] for face in pair] for pair in sorted(pairs)],
            "tested": sum(len(each.guesses.keys() & each.copies) for each in outcomes),
            "errors": sum(len(each.wrong.intersection(each.copies)) for each in outcomes),
        },
        "mistakes": [
            {"face": names[face], "taken_for": called[person], "times": times}
            for (face, person), times in sorted(mistakes.items())
        ],
        "splits": [
            {
                "learned": each.learned,
                "eigenvectors": each.eigenvectors,
                "errors": len(each.wrong),
                "tested": len(each.guesses),
                "rmse": fsum(each.rmse) / len(each.rmse),
            }
            for each in outcomes
        ],
        "options": asdict(options),
    }


def describe(summary: dict[str, Any], options: EvaluationOptions) -> list[str]:
    """Return the lines that `evaluate` prints."""
    splits, errors, tested = summary["splits"], summary["errors"], summary["tested"]
    varies = options.is_repeated and len(splits) > 1
    used = options.eigenvectors or _span([each["eigenvectors"] for each in splits])
    rows = {
        "Protocol": f"{_protocol(options, len(splits))}; "
        f"{_span([each['learned'] for each in splits])} faces learned",
        "Eigenvectors": f"{used}, by {options.method}",
    }
    if tested:
        rows["Recogniser"] = (
            f"{'Fisherfaces, ' * options.fisherfaces}nearest {options.nearest}, "
            f"{options.distance} distance"
        )
        rows["Recognition"] = f"{_errors(errors, tested)}: {summary['accuracy']:.1%} correct"
        if varies:
            rates = Estimate.of([1 - s["errors"] / s["tested"] for s in splits if s["tested"]])
            rows["Recognition"] += f" (95% of splits: {rates.low:.1%} to {rates.high:.1%})"
        if summary["strangers"]:
            rows["Not counted"] = f"{summary['strangers']} faces of persons who were not learned"
    else:
        rows["Recognition"] = "not tested: it needs two faces of one person (see --person)"
    rows["Reconstruction"] = f"{summary['rmse']:.2f} grey levels RMSE on held-out faces"
    if varies:
        spread = Estimate.of([each["rmse"] for each in splits])
        rows["Reconstruction"] += f" (95% of splits: {spread.low:.2f} to {spread.high:.2f})"
    return [f"{heading + ':':<16}{text}" for heading, text in rows.items()]


def warnings(summary: dict[str, Any]) -> list[str]:
    """Return the warning of duplicates across a split, where there are any."""
    duplicates = summary["duplicates"]
    if not duplicates["pairs"]:
        return []
    warning = (
        "Warning: duplicates lie across a split, which flatters the result: "
        f"{listed([' = '.join(pair) for pair in duplicates['pairs']])}."
    )
    if duplicates["tested"]:
        errors, tested = (summary[key] - duplicates[key] for key in ("errors", "tested"))
        warning += f" The faces with no learned copy give {_errors(errors, tested)}."
    return [warning]


def _errors(errors: int, tested: int) -> str:
    return f"{errors} error{'s' * (errors != 1)} of {tested}"


def _protocol(options: EvaluationOptions, count: int) -> str:
    if options.leave_one_out:
        return "leave one out"
    if options.learn_first:
        return f"the first {options.learn_first} of each person's faces"
    kind = "folds" if options.folds else f"random split{'s' * (count > 1)}"
    return f"{count} {kind}, seed {options.seed}"


def _span(values: Sequence[int]) -> str:
    return str(values[0]) if min(values) == max(values) else f"{min(values)} to {max(values)}"
