"""The options that say which server and model a command uses."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from eigenloom.client import Model, Server, connect

_HELP = "an invitation, its file, or HOST:PORT (default: EIGENLOOM_SERVER, or 127.0.0.1:50051)"


def add_server_arguments(
    parser: argparse.ArgumentParser, *, positional: bool = False, model: bool = True
) -> None:
    """Add --server and --model. A command with no other positional also takes a bare ADDRESS."""
    parser.set_defaults(address=None)
    if positional:
        parser.add_argument("address", nargs="?", metavar="ADDRESS", help=_HELP)
    parser.add_argument("--server", metavar="ADDRESS", help="the same" if positional else _HELP)
    if model:
        parser.add_argument("--model", metavar="NAME", help="needed where several are served")


def server_from(arguments: argparse.Namespace) -> Server:
    return connect(arguments.server or arguments.address)


@contextmanager
def model_from(arguments: argparse.Namespace) -> Iterator[Model]:
    with server_from(arguments) as server:
        yield server.model(arguments.model)
