"""Replacing a set of files, all or none, in a folder that may also hold a user's own."""

import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from eigenloom.errors import InvalidInputError


@contextmanager
def staged(folder: Path, index: str, earlier: Callable[[], Iterable[str]]) -> Iterator[Path]:
    """Yield a place to write files, which then take the place of the `earlier` ones in `folder`.

    `index` is the file that lists the others. It leaves last and arrives first, so that even a
    program that is killed midway leaves no file that the next one would take for a user's.
    """
    if folder.is_file():
        raise InvalidInputError(f"{folder} is a file. Give the name of a folder.")
    hidden = folder / f".{secrets.token_hex(4)}.partial"  # short, for Windows' 260 characters
    new, old = hidden / "new", hidden / "old"
    perhaps_empty = set() if folder.exists() else {folder}
    try:
        new.mkdir(parents=True)
        yield new
        leaving = [name for name in (*earlier(), index) if (folder / name).is_file()]
        arriving = [index, *(name for name in names_in(new) if name != index)]
        perhaps_empty |= {folder / part for part in _subfolders(leaving + arriving) if part}
        with ExitStack() as undo:
            _move(leaving, folder, old, undo)
            _move(arriving, new, folder, undo)
            undo.pop_all()
        shutil.rmtree(old, ignore_errors=True)
    finally:
        # Earlier files that could not be put back stay in `old`.
        shutil.rmtree(new if any(names_in(old)) else hidden, ignore_errors=True)
        for path in sorted(perhaps_empty, reverse=True):
            with suppress(OSError):
                path.rmdir()


def names_in(folder: Path) -> Iterator[str]:
    """Yield the files under a folder, with forward slashes, but not the system's hidden ones."""
    for place, _, files in os.walk(folder):
        part = Path(place).relative_to(folder).as_posix()
        yield from (f"{part}/{file}".removeprefix("./") for file in files if file[0] != ".")


def check_free(path: str | Path) -> None:
    """Raise if anything has this name or, where the system ignores case, one like it."""
    if os.path.lexists(path):
        raise InvalidInputError(
            f"{path} is in the way, and no earlier run of this command wrote it. Move it, or "
            "choose another folder."
        )


def _move(names: list[str], source: Path, target: Path, undo: ExitStack) -> None:
    """Move files singly: Windows will not move a folder while a virus scanner reads a file in it.

    Nor will it move a table that is open in Excel, which is the usual reason to `undo`.
    """
    moved: list[str] = []

    @undo.callback
    def move_back() -> None:
        for name in reversed(moved):
            if not os.path.lexists(source / name):  # the last may not have left
                (target / name).rename(source / name)

    for part in _subfolders(names):
        (target / part).mkdir(parents=True, exist_ok=True)
    for name in names:
        check_free(f"{target}/{name}")
        moved.append(name)
        os.rename(f"{source}/{name}", f"{target}/{name}")  # noqa: PTH104, as a Path costs more


def _subfolders(names: list[str]) -> set[str]:
    return {name.rpartition("/")[0] for name in names}
