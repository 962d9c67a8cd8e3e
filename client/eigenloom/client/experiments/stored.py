"""What the JSON files of experiments share: a name and a version."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
    def reading(self, path: Path, content: bytes, **options: Any) -> Iterator[dict[str, Any]]:
        """Yield a file's facts, less its stamp. What goes wrong in using them is the file's fault.

        The `options` are those of `json.loads`.
        """
        try:
            facts = json.loads(content, **options)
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


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f": it has no {error}"
    return f": {str(error).rstrip('.')}" if isinstance(error, InvalidInputError) else ""
