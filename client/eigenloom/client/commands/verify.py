"""Make a set of stimuli again from its manifest, and name each file that differs."""

import argparse

from eigenloom.client.commands.server_options import add_server_arguments, server_from
from eigenloom.errors import EigenloomError
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", type=user_path, metavar="DIR", help="what `eigenloom stimuli` wrote"
    )
    add_server_arguments(parser, model=False)
    parser.add_argument("--model", metavar="NAME", help="default: the one with the set's hash")


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.experiments.stimuli import verify_set

    with server_from(arguments) as server:
        source = server.model(arguments.model) if arguments.model else server
        verdict = verify_set(source, arguments.folder)
    for file, fault in verdict.differences.items():
        print(file, fault)
    if verdict.differences:
        raise EigenloomError(
            f"{arguments.folder} does not match its manifest in {len(verdict.differences):,} of "
            f"{verdict.checked:,} files."
        )
    print(f"All {verdict.checked:,} files in {arguments.folder} match the manifest.")
