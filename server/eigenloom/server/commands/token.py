"""Invite people to a shared server, list their tokens, and revoke them.

A running server follows the token file, so nothing needs a restart.
"""

import argparse
from pathlib import Path

from eigenloom.formats.files import MODEL_SUFFIX
from eigenloom.server.commands.protection_options import (
    add_invitation_arguments,
    add_token_file_argument,
    protection_from,
)
from eigenloom.wire import limits


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(title="actions", metavar="ACTION", required=True)
    add = actions.add_parser(
        "add",
        help="make a token and an invitation for each name",
        description="The address and the certificate are remembered from the last invitation.",
    )
    add.add_argument("names", nargs="+", metavar="NAME", help="whom it is for, as the log will say")
    add.add_argument(
        "--models", nargs="+", metavar="MODEL", help="the only models that it opens (default: all)"
    )
    add.add_argument(
        "--streams",
        type=int,
        default=limits.STREAMS,
        metavar="N",
        help="how many windows and calls may use it at once (default: %(default)s)",
    )
    add_invitation_arguments(add)
    add.add_argument("--plain", action="store_true", help="for a loopback server without TLS")
    listing = actions.add_parser("list", help="list the tokens' names and models")
    revoke = actions.add_parser("revoke", help="refuse tokens from now on, and end their streams")
    revoke.add_argument("names", nargs="+", metavar="NAME")
    for action, function in ((add, _add), (listing, _list), (revoke, _revoke)):
        add_token_file_argument(action, "the token file")
        action.set_defaults(action=function)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.access.protection import default_token_file

    arguments.tokens = arguments.tokens or default_token_file()
    arguments.action(arguments)


def _add(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.access.tokens import Grant

    models = arguments.models and tuple(map(_model_name, arguments.models))
    grants = [Grant(name, models, arguments.streams) for name in arguments.names]
    print(protection_from(arguments).invite(grants, plain=arguments.plain))


def _model_name(text: str) -> str:
    """A model is named by its file's stem, and a shell completes the whole path."""
    return Path(text).name.removesuffix(MODEL_SUFFIX)


def _list(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.access.tokens import TokenFile

    grants = TokenFile.read(arguments.tokens).grants.values()
    width = max([4, *(len(grant.name) for grant in grants)])
    lines = [f"{'NAME':{width}}  STATE    STREAMS  MODELS"]
    for grant in grants:
        state = "revoked" if grant.revoked else "in use"
        models = "(all)" if grant.models is None else ", ".join(grant.models)
        lines.append(f"{grant.name:{width}}  {state:7}  {grant.streams:<7}  {models}")
    print("\n".join(lines))


def _revoke(arguments: argparse.Namespace) -> None:
    from eigenloom.server.service.access.inviting import revoke

    revoke(arguments.tokens, *arguments.names)
    print(f"Revoked {', '.join(arguments.names)}. Running servers follow within a second.")
