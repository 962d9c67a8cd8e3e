"""The options that say where tokens are kept, and what goes into an invitation."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from eigenloom.formats.files import user_path
from eigenloom.wire.addresses import Address

if TYPE_CHECKING:
    from eigenloom.server.service.access.protection import Protection


def add_token_file_argument(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument(
        "--tokens",
        type=user_path,
        metavar="FILE",
        help=f"{purpose} (default: tokens.json in EIGENLOOM_STATE, or in your state folder)",
    )


def add_invitation_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--advertise",
        metavar="HOST[:PORT]",
        help="the address that others reach the server at (default: this machine's own)",
    )
    parser.add_argument(
        "--certificate",
        type=user_path,
        metavar="FILE",
        help="your institution's certificate and its chain, in PEM (default: one made here, once)",
    )
    parser.add_argument(
        "--by-name",
        action="store_true",
        help="invitations trust the certificate's authority and not its fingerprint, so they "
        "outlast its renewal",
    )


def protection_from(arguments: argparse.Namespace, key: Path | None = None) -> "Protection":
    from eigenloom.server.service.access.protection import Protection

    # Port 0 stands for the server's own.
    advertise = Address.parse(arguments.advertise, 0) if arguments.advertise else None
    return Protection(arguments.tokens, advertise, arguments.certificate, key, arguments.by_name)
