"""What the JSON files of experiments share: a name and version, and how numbers are written."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from eigenloom.errors import InvalidInputError

DAMAGE = (ValueError, KeyError, TypeError, AttributeError)
"""What using JSON of an unexpected shape raises."""


@dataclass(frozen=True)
class Format:
    name: str
    version: int
    what: str  # completes "... is damaged, or not"
    way_out: str

    @property
    def stamp(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    @contextmanager
    def reading(
        self, path: Path, content: bytes, parse: Callable[[bytes], Any] = json.loads
    ) -> Iterator[dict[str, Any]]:
        """Yield a file's facts, less its stamp. What goes wrong in using them is its fault."""
        try:
            facts = parse(content)
            if facts.pop("format") != self.name:
                raise InvalidInputError("it is another kind of file")
            if facts.pop("version") <= self.version:
                yield facts
                return
        except DAMAGE as error:
            raise InvalidInputError(
                f"{path} is damaged, or not {self.what}{_cause(error)}. {self.way_out}"
            ) from error
        raise InvalidInputError(f"{path} was made by a later Eigenloom. Upgrade to open it.")


def as_json(value: object, indent: int | None = None) -> str:
    """Return ASCII JSON, also of NumPy's arrays and numbers."""
    return json.dumps(value, default=lambda other: np.asarray(other).tolist(), indent=indent)


def with_arrays(facts: Mapping[str, Any], key: str, arrays: object) -> str:
    """Return the ASCII JSON of some facts and, last, an array or a dictionary of arrays.

    Each number has the fewest digits that give it back in its array's type. `json` takes twenty
    times as long over them, but orjson cannot keep text to ASCII.
    """
    text = orjson.dumps(
        arrays, lambda other: orjson.Fragment(as_json(other)), orjson.OPT_SERIALIZE_NUMPY
    )
    return f'{as_json(facts)[:-1]}, "{key}": {text.decode()}}}'


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f": it has no {error}"
    return f": {str(error).rstrip('.')}" if isinstance(error, InvalidInputError) else ""
