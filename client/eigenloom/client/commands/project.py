"""Find the weights of new photographs.

The server prepares each photograph as it prepared the model's own.
"""

import argparse
from pathlib import Path

from eigenloom.client import saved
from eigenloom.client.commands.photograph_arguments import (
    add_photograph_arguments,
    photographs_from,
)
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_photograph_arguments(parser)
    add_server_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        required=True,
        metavar="FILE",
        help="a .csv table of the weights or, for one photograph, a .png of its reconstruction",
    )


def run(arguments: argparse.Namespace) -> None:
    paths = photographs_from(arguments)
    output: Path = arguments.output
    if output.resolve() in {path.resolve() for path in paths}:
        raise InvalidInputError(f"{output} is one of the photographs. Choose another name for -o.")
    if output.suffix.lower() not in (".csv", ".tsv", *[".png"] * (len(paths) == 1)):
        raise InvalidInputError("Give -o a .csv file or, for one photograph, a .png file.")
    with model_from(arguments) as model:
        weights = model.project_all(paths)
        if output.suffix.lower() == ".png":
            model.save(output, weights[0])
        else:
            saved.write_rows(output, [path.as_posix() for path in paths], weights, model.hash)
    print(f"Saved {output}")
