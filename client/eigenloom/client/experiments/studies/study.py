"""A study, and the TOML file that describes one."""

import os
import sys
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

from eigenloom.client.experiments.settings import (
    Rule,
    Settings,
    check,
    from_table,
    keys_of,
    number,
    one_of,
    refuse_unknown,
    setting,
    text,
    whole,
)
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.studies.materials import FACE, FaceSetting, blaming
from eigenloom.client.experiments.studies.procedures.composite import Composite
from eigenloom.client.experiments.studies.procedures.ratings import Ratings
from eigenloom.client.experiments.studies.procedures.reverse_correlation import ReverseCorrelation
from eigenloom.client.experiments.studies.procedures.staircases import Staircases
from eigenloom.client.experiments.studies.trials import MOST_TRIALS, Procedure
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1

_PROCEDURES: dict[str, type[Procedure]] = {
    procedure.kind: procedure for procedure in (Ratings, ReverseCorrelation, Staircases, Composite)
}
_MOST_BYTES = 1 << 20
_VERSION = Rule(f"{FORMAT_VERSION}, or upgrade Eigenloom", whole(1, FORMAT_VERSION).accepts)


@dataclass(frozen=True, kw_only=True)
class Timing(Settings):
    """How a trial runs on the screen."""

    gap_ms: float = setting(300, number(0, 60_000))
    fixation_ms: float = setting(500, number(0, 60_000))
    exposure_ms: float | None = setting(None, number(4, 600_000))  # by default, until the answer
    rest_every: int = setting(100, whole(0, MOST_TRIALS))  # trials; 0 for no rests


@dataclass(frozen=True, kw_only=True)
class Simulated(Settings):
    """An observer with a hidden template and noise. Each participant's name gives another."""

    noise: float | None = setting(None, number(0, 100))  # internal SD over external SD
    guessing: float = setting(0, number(0, 1))  # the share of answers given at random
    template: FaceSetting | None = setting(None, FACE)  # noqa: RUF009
    agreement: float = setting(0.5, number(0, 1))  # the expected correlation of two templates
    pse: float | None = setting(None, number(-20, 20))
    jnd: float | None = setting(None, number(0.0001, 20))


@dataclass(frozen=True)
class Study(Settings):
    procedure: Procedure
    model: str | None = setting(None, text(200))  # which one the commands ask the server for
    seed: int = setting(0, whole(0, 2**32 - 1))
    instructions: str | None = setting(None, text(1500))
    question: str | None = setting(None, text(100))
    timing: Timing = field(default_factory=Timing)
    finish: Finish = field(default_factory=Finish)
    observer: Simulated = field(default_factory=Simulated)  # what `--simulate` runs
    folder: Path = field(default=Path(), compare=False)  # where the files that it names are

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Study":
        path = user_path(path)
        with path.open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
        with blaming(str(path)):
            if len(content) > _MOST_BYTES:
                raise InvalidInputError("A study file may hold at most 1 MiB.")
            try:
                table = tomllib.loads(content.decode("utf-8-sig"))
            except UnicodeDecodeError:
                raise InvalidInputError("This is not UTF-8 text. Save it as UTF-8.") from None
            except (ValueError, RecursionError) as error:
                raise InvalidInputError(
                    f"This is not valid TOML. {error}. Each line is a [section] or key = value, "
                    "with text in straight quotation marks."
                ) from None
            return cls.from_table(table, path.parent)

    @classmethod
    def from_table(cls, table: Mapping[str, Any], folder: Path = Path()) -> "Study":
        own = [item.name for item in fields(cls) if item.metadata]
        check("version", table.get("version", FORMAT_VERSION), _VERSION)
        check("procedure", table.get("procedure"), one_of(*_PROCEDURES))
        sections: dict[str, type[Any]] = {
            "design": _PROCEDURES[table["procedure"]],
            "timing": Timing,
            "finish": Finish,
            "observer": Simulated,
        }
        for section, kind in sections.items():
            for key in table.keys() & keys_of(kind):
                raise InvalidInputError(f"{key!r} is out of place. Put it under [{section}].")
        refuse_unknown(table, ["version", "procedure", *own, *sections], "The top of a study")
        parts = {key: from_table(kind, table.get(key, {}), key) for key, kind in sections.items()}
        given = {key: table[key] for key in own if key in table}
        return cls(parts.pop("design"), folder=folder, **parts, **given)

    def to_table(self) -> dict[str, Any]:
        """Return all that decides what a participant meets, with the defaults written out."""
        return {
            "version": FORMAT_VERSION,
            "procedure": self.procedure.kind,
            "seed": self.seed,
            "instructions": self.instructions,
            "question": self.question,
            "design": asdict(self.procedure),
            "timing": asdict(self.timing),
            "finish": asdict(self.finish),
        }
