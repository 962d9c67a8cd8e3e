"""Save a face, an eigenvector, the average or a file of weights as PNG.

Each PNG is exact, and carries its weights and its model's hash.
"""

import argparse
from pathlib import Path

from eigenloom.client import Model, SavedWeights
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import PICTURE_SUFFIXES, user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, positional=True)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("--face", help="a face's number, from 1, or its name")
    what.add_argument("--eigenvector", type=int, metavar="N", help="one eigenvector, from 1")
    what.add_argument("--average", action="store_true", help="the average face")
    what.add_argument(
        "--weights",
        type=user_path,
        metavar="FILE",
        help="a saved PNG, a .npy file, or a table with a face in each row",
    )
    parser.add_argument(
        "--eigenvectors", metavar="RANGE", help="use only these eigenvectors, such as 1-20,35"
    )
    parser.add_argument(
        "--tone",
        choices=["natural", "stretch"],
        help="default: stretch for an eigenvector, a saved PNG's own, and otherwise natural",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        required=True,
        metavar="PATH",
        help="a PNG file or, for several faces, a new folder",
    )


def run(arguments: argparse.Namespace) -> None:
    output: Path = arguments.output
    with model_from(arguments) as model:
        chosen = _chosen(model, arguments)
        weights, tone = chosen.weights, arguments.tone or chosen.tone
        if arguments.eigenvectors is not None:
            weights = model.subset(weights, arguments.eigenvectors)
        if output.suffix.lower() not in PICTURE_SUFFIXES:
            if any(output.glob("*.png")):
                raise InvalidInputError(f"{output} already holds pictures. Name a new folder.")
            model.save_all(output, weights, tone, chosen.names)
            print(f"Saved {len(weights)} in {output}")
        elif len(weights) == 1:
            model.save(output, weights[0], tone)
            print(f"Saved {output}")
        else:
            raise InvalidInputError(
                f"There are {len(weights)} faces: give -o a folder, not a file."
            )


def _chosen(model: Model, arguments: argparse.Namespace) -> SavedWeights:
    if arguments.weights is not None:
        return model.load(arguments.weights)
    if arguments.eigenvector is not None:
        return SavedWeights(model.eigenvector(arguments.eigenvector)[None], "stretch")
    weights = model.average if arguments.average else model.profile(model.find(arguments.face))
    return SavedWeights(weights[None])
