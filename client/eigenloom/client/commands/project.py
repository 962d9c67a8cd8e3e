"""Find the weights of new photographs.

The server prepares each photograph as it prepared the model's own.
"""

import argparse
from pathlib import Path

import numpy as np

from eigenloom.client import saved
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.errors import InvalidInputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("photographs", nargs="+", type=Path, metavar="PHOTOGRAPH")
    add_server_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE",
        help="a .csv table of the weights or, for one photograph, a .png of its reconstruction",
    )


def run(arguments: argparse.Namespace) -> None:
    from tqdm import tqdm

    paths: list[Path] = arguments.photographs
    output: Path = arguments.output
    if output.resolve() in {path.resolve() for path in paths}:
        raise InvalidInputError(f"{output} is one of the photographs. Choose another name for -o.")
    if output.suffix.lower() not in (".csv", ".tsv", *[".png"] * (len(paths) == 1)):
        raise InvalidInputError("Give -o a .csv file or, for one photograph, a .png file.")
    with model_from(arguments) as model:
        rows, causes = [], []
        for path in tqdm(paths, unit=" photographs", disable=None, delay=1, leave=False):
            try:
                rows.append(model.project(path))
            except InvalidInputError as error:
                causes.append(str(error))
        if causes:
            raise InvalidInputError("\n".join(causes))
        weights = np.stack(rows)
        if output.suffix.lower() == ".png":
            model.save(output, weights[0])
        else:
            saved.write_rows(output, [path.as_posix() for path in paths], weights, model.hash)
    print(f"Saved {output}")
