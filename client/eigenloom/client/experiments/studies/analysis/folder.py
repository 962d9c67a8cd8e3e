"""An analysis's folder: it replaces all that an earlier analysis wrote, and nothing else."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenloom.client.experiments.folders import refuse_others, staging
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import replacing

FORMAT_VERSION = 1

_LIST, _FORMAT = "analysis.json", "eigenloom analysis"
# An edited list must not get a record deleted, nor anything outside the folder.
_RESULT = re.compile(r"((faces|runs)/)?[^/\\:]+\.(csv|png|txt|json)")


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a place to write results, which then move to `folder`."""
    with staging(folder) as stage:
        earlier = _read_list(folder / _LIST)
        yield stage
        new = {path.relative_to(stage).as_posix() for path in stage.rglob("*") if path.is_file()}
        refuse_others(folder, sorted(new), earlier, "an earlier analysis")
        # If this is cut short, the next analysis still knows every file for its own.
        _write_list(folder / _LIST, earlier | new)
        for name in earlier - new:
            (folder / name).unlink(missing_ok=True)
            with suppress(OSError):
                (folder / name).parent.rmdir()
        for name in new:
            (folder / name).parent.mkdir(exist_ok=True)
            (stage / name).replace(folder / name)
        _write_list(folder / _LIST, new)


def _write_list(path: Path, names: set[str]) -> None:
    facts = {"format": _FORMAT, "version": FORMAT_VERSION, "files": sorted(names)}
    with replacing(path) as partial:
        partial.write_text(json.dumps(facts, indent=1) + "\n", encoding="ascii")


def _read_list(path: Path) -> set[str]:
    if not path.exists():
        return set()
    later = False
    with suppress(ValueError, KeyError, TypeError):
        facts = json.loads(path.read_bytes())
        if facts["format"] == _FORMAT:
            later = facts["version"] > FORMAT_VERSION
            if not later and all(map(_RESULT.fullmatch, facts["files"])):
                return set(facts["files"])
    cause = "was made by a later Eigenloom" if later else "is damaged, or not Eigenloom's"
    raise InvalidInputError(f"{path} {cause}. Choose another folder.")
