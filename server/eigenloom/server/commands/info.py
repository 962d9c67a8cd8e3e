"""Describe a model, or write its eigenvalues and profiles as CSV."""

import argparse

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=user_path, metavar="MODEL", help="a file that `train` made")
    parser.add_argument(
        "--eigenvalues",
        type=user_path,
        metavar="FILE",
        help="write the eigenvalues and their shares",
    )
    parser.add_argument(
        "--profiles", type=user_path, metavar="FILE", help="write every face's weights"
    )


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.description import describe, write_eigenvalues, write_profiles
    from eigenloom.server.space.model_file import load_model

    tables = [(arguments.eigenvalues, write_eigenvalues), (arguments.profiles, write_profiles)]
    tables = [(path, write) for path, write in tables if path]
    if len({arguments.model.resolve(), *(path.resolve() for path, _ in tables)}) <= len(tables):
        raise InvalidInputError("The model and each table need a file of their own. Rename one.")
    model = load_model(arguments.model)
    for heading, text in describe(model):
        print(f"{heading:<14}{text}")
    for path, write in tables:
        write(model, path)
        print(f"Wrote {path}.")
