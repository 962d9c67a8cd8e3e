"""Serve models to windows and scripts.

Each model is served under its file's stem.
"""

import argparse
from pathlib import Path

from eigenloom.wire.addresses import Address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="+",
        type=Path,
        metavar="FILE_OR_FOLDER",
        help="model files, or their folder",
    )
    parser.add_argument(
        "--listen",
        default=str(Address()),
        metavar="HOST:PORT",
        help="where to listen; port 0 takes any free one (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.catalogue import Catalogue
    from eigenloom.server.service.serving import serve

    address = Address.parse(arguments.listen)
    serve(Catalogue.load(arguments.models), address)
