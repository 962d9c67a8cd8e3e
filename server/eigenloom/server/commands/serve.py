"""Serve models to windows and scripts.

Each model is served under its file's stem, and changes to the files take effect as it runs. On any
address but loopback it uses TLS and tokens, and gives an invitation to hand to others.
"""

import argparse

from eigenloom.formats.files import user_path
from eigenloom.server.commands.protection_options import (
    add_invitation_arguments,
    add_token_file_argument,
    protection_from,
)
from eigenloom.wire.addresses import Address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "models",
        nargs="+",
        type=user_path,
        metavar="FILE_OR_FOLDER",
        help="model files, or their folder",
    )
    parser.add_argument(
        "--listen",
        default=str(Address()),
        metavar="HOST:PORT",
        help="where to listen: 0.0.0.0 lets in other machines, by invitation, and port 0 takes "
        "any free one (default: %(default)s)",
    )
    add_token_file_argument(parser, "demand this file's tokens, even on loopback")
    add_invitation_arguments(parser)
    parser.add_argument(
        "--key", type=user_path, metavar="FILE", help="the certificate's private key"
    )
    parser.add_argument("--metrics", metavar="HOST:PORT", help="serve Prometheus metrics there")


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.catalogue import Catalogue
    from eigenloom.server.service.logs import log_to_stderr
    from eigenloom.server.service.serving import serve

    address = Address.parse(arguments.listen)
    metrics = Address.parse(arguments.metrics) if arguments.metrics else None
    protection = protection_from(arguments, arguments.key)
    log_to_stderr()
    serve(Catalogue.load(arguments.models), address, protection, metrics=metrics)
