"""JSON that holds NumPy's numbers. It is ASCII, so no program can misread its encoding."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from eigenloom.arrays import Floats


def as_json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, default=_listed, indent=indent)


def with_weights(facts: Mapping[str, Any], weights: Floats) -> str:
    """Return the JSON of some facts, with (rank,) or (n, rank) float32 "weights" added."""
    return _joined(facts, "weights", _slots(weights.shape) % tuple(weights.ravel().tolist()))


def with_arrays(facts: Mapping[str, Any], key: str, arrays: Mapping[str, Any]) -> str:
    """Return the JSON of some facts, with named arrays added under `key`, to every digit."""
    from msgspec import Raw
    from msgspec.json import encode

    # msgspec writes floats ten times as fast as `json`, but does not keep text to ASCII.
    members = {
        name: values.tolist() if values.dtype.kind == "f" else Raw(as_json(values))
        for name, values in arrays.items()
    }
    return _joined(facts, key, encode(members).decode("ascii"))


def _joined(facts: Mapping[str, Any], key: str, text: str) -> str:
    return f'{as_json(facts)[:-1]}, "{key}": {text}}}'


def _listed(value: object) -> object:
    return np.asarray(value).tolist()


@cache
def _slots(shape: tuple[int, ...]) -> str:
    # Nine digits give a float32 back exactly, in a third of the time that `json` takes.
    return f"[{','.join([_slots(shape[1:])] * shape[0])}]" if shape else "%.9g"
