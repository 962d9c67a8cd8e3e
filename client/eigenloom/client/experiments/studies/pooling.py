"""Which records are of one study, and so may share a folder and an analysis."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.client.experiments.studies.records import Header, Record
from eigenloom.errors import InvalidInputError, ModelMismatchError


def check_one_study(records: Sequence[Record]) -> None:
    """Refuse records that cannot be pooled, or that would count someone twice."""
    seen: dict[str, int] = {}
    for at, record in enumerate(records):
        if (first := seen.setdefault(record.header.stem.casefold(), at)) != at:
            raise InvalidInputError(
                f"{records[first].name} and {record.name} both hold {record.header.stem}. "
                "Leave one out, or give each its own participant."
            )
        check_alike(records[0], record.header, f"Analyse it apart from {record.name}.")


def check_alike(record: Record, new: Header, way_out: str) -> None:
    """Refuse to put the trials of `new` with those of another model, study or kind of observer."""
    old = record.header
    if old.model_hash != new.model_hash:
        raise ModelMismatchError(
            f"{record.name} was made with the model {old.model!r} ({old.model_hash[:12]}), not "
            f"with {new.model!r} ({new.model_hash[:12]}). {way_out}"
        )
    change = difference(_deciding(old), _deciding(new)) or difference(old.materials, new.materials)
    if change:
        raise InvalidInputError(f"{record.name} is of a different study: {change}. {way_out}")


def _deciding(header: Header) -> dict[str, Any]:
    """Return the settings that decide a run's trials. An oval does so only as the mask."""
    finish = header.study["finish"]
    if finish["mask"] != "oval":
        finish = finish | {"oval": None}
    return header.study | {"finish": finish, "observer": header.observer["kind"]}


def difference(old: dict[str, Any], new: dict[str, Any], section: str = "") -> str | None:
    """Describe the first difference, or return None."""
    for key in {**old, **new}:
        was, now = old.get(key), new.get(key)
        if isinstance(was, dict) and isinstance(now, dict):
            if change := difference(was, now, f"[{key}] "):
                return change
        elif isinstance(now, np.ndarray):
            if not _same_values(np.asarray(was), now):
                return f"the values looked up for its {key} have changed"
        elif (before := json.dumps(was)) != (after := json.dumps(now)) and was != now:
            values = f"was {before}, and is now {after}".replace("null", "not given")
            return f"{section}{key} {values if len(values) < 120 else 'has changed'}"
    return None


def _same_values(old: NDArray[Any], new: NDArray[Any]) -> bool:
    if old.shape != new.shape or "f" not in (old.dtype.kind, new.dtype.kind):
        return np.array_equal(old, new)
    # Another replica of the server may round an axis differently.
    return np.allclose(old, new, rtol=0, atol=1e-5 * np.abs(new).max())
