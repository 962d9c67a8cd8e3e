"""Writing many files into a folder that may also hold a user's own."""

import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenloom.errors import InvalidInputError


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """Yield a hidden place inside `folder`, from which finished files can be moved at once."""
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"{folder} is a file. Give the name of a folder.")
    is_new = not folder.exists()
    stage = folder / f".{uuid.uuid4().hex}.partial"
    try:
        stage.mkdir(parents=True)
        yield stage
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def refuse_others(folder: Path, names: Iterable[str], own: Collection[str], whole: str) -> None:
    """Raise if writing `names` would replace any file but the `own` ones of an earlier `whole`."""
    for name in names:
        path = folder / name
        blocked = os.path.lexists(path) and name not in own
        if blocked or path.parent.is_file():
            raise InvalidInputError(
                f"{path if blocked else path.parent} is in the way, and is no part of {whole}. "
                "Move it, or choose another folder."
            )
