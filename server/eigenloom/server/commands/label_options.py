"""The options of every command that takes labels and persons with its photographs."""

import argparse

from eigenloom.formats.files import user_path


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("labels")
    group.add_argument(
        "--labels",
        type=user_path,
        action="append",
        default=[],
        metavar="FILE",
        help="a CSV, TSV or Excel table with a row or a column for each face or person; "
        "repeat the option for more tables",
    )
    group.add_argument(
        "--person",
        metavar="folder|prefix|file|COLUMN",
        help="which photographs show one person: those in one folder, those whose names start "
        "alike, no two, or those alike in a column of --labels (default: inferred where plain)",
    )
