"""The arguments that name photographs: files, folders, or patterns that no shell has expanded."""

import argparse
import glob
from pathlib import Path

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import PICTURE_SUFFIXES, in_natural_order, user_path


def add_photograph_arguments(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "photographs",
        nargs="*" if optional else "+",
        type=user_path,
        metavar="PHOTOGRAPH",
        help="a file, a folder of them, or a pattern such as photos/*.jpg",
    )


def photographs_from(arguments: argparse.Namespace) -> list[Path]:
    return [path for given in arguments.photographs for path in _expanded(given)]


def _expanded(given: Path) -> list[Path]:
    if given.is_dir():
        pattern = Path(glob.escape(str(given)), "**", "*")
    elif not given.exists() and {"*", "?"} & set(str(given)):  # Windows leaves these to programs
        pattern = given
    else:
        return [given]
    # Unlike Path.glob, this passes over hidden files, such as the ._ files that a Mac leaves.
    found = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207
    paths = [path for path in found if path.suffix.lower() in PICTURE_SUFFIXES]
    if not paths:
        raise InvalidInputError(f"There are no photographs in {given}.")
    return sorted(paths, key=lambda path: [*map(in_natural_order, path.parts)])
