"""An axis in a file, and the ways to name an axis."""

import os
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

from eigenloom.client import Axis, Model
from eigenloom.client.experiments.stored import Format
from eigenloom.errors import InvalidInputError, ModelMismatchError
from eigenloom.formats.files import replacing, user_path
from eigenloom.formats.json_text import as_json
from eigenloom.wire.weights import checked_vector

AxisReference: TypeAlias = Axis | str | os.PathLike[str]
"""An axis, a label of the model, or a file that `save_axis` wrote."""

_FORMAT = Format(
    "eigenloom axis",
    1,
    "an axis",
    "Give the axis.json that `eigenloom analyse` writes for a ratings study.",
)
_PLAIN: dict[object, type] = {kind: kind for kind in (str, int, float)}


def save_axis(model: Model, axis: Axis, path: str | os.PathLike[str]) -> None:
    """Write an axis of this model as JSON, with its evidence and the model's hash."""
    facts = {**_FORMAT.stamp, "model": model.name, "model_hash": model.hash, **vars(axis)}
    with replacing(user_path(path)) as partial:
        partial.write_text(as_json(facts, indent=1) + "\n", "ascii")


def load_axis(model: Model, path: str | os.PathLike[str]) -> Axis:
    """Read what `save_axis` or `eigenloom analyse` wrote. Another model's axis is refused."""
    path = user_path(path)
    if not path.is_file():
        raise InvalidInputError(f"There is no file {path}.")
    with _FORMAT.reading(path, path.read_bytes()) as facts:
        return _axis(model, facts, path)


def resolve_axis(
    model: Model, reference: AxisReference, folder: Path = Path(), **choices: Any
) -> Axis:
    """A file is found from `folder`. The `choices` are those of `Model.axis`, for a label."""
    if isinstance(reference, Axis):
        return reference
    if isinstance(reference, str) and (
        reference in model.labels or not reference.lower().endswith(".json")
    ):
        return model.axis(reference, **choices)
    if choices:
        raise InvalidInputError(
            f"{next(iter(choices))} goes with a label. Leave it out for a saved axis."
        )
    return load_axis(model, folder / user_path(reference))


def _axis(model: Model, facts: dict[str, Any], path: Path) -> Axis:
    if facts["model_hash"] != model.hash:
        raise ModelMismatchError(
            f"{path} is an axis of the model {facts['model']!r} ({facts['model_hash'][:12]}), not "
            f"of {model.name!r} ({model.hash[:12]}). Use the model that it was made with."
        )
    values: dict[str, Any] = {}
    for item in fields(Axis):
        value, kind = facts[item.name], _PLAIN.get(item.type)
        values[item.name] = kind(value) if kind else checked_vector(value, model.rank)
    return Axis(**values)
