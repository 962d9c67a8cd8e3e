"""Making invitations, and handing them over without leaving a token in a log."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from eigenloom.server.service.access.private_files import write_private
from eigenloom.server.service.access.tokens import Grant, TokenFile, key_of
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import PLAIN, Invitation

FIRST = "first"
"""The name of the token that a server makes for itself."""


def add_invitations(path: Path, grants: Sequence[Grant], address: Address, trust: str) -> str:
    """Add all the tokens, or none, to the file at `path`. Return what to tell the administrator."""
    with TokenFile.editing(path) as tokens:
        if trust != PLAIN:  # one for trying a replica says nothing of where others come in
            tokens.address, tokens.trust = str(address), trust
        added = {grant.name: Invitation(address, trust, tokens.add(grant)) for grant in grants}
        return _handed_over(path, added)


def revoke(path: Path, *names: str) -> None:
    """Revoke all the tokens, or none, and remove their invitations."""
    TokenFile.read(path)  # a mistyped path is an error, and not a new file
    with TokenFile.editing(path) as tokens:
        revoked = [tokens.revoke(name) for name in names]
    for grant in revoked:
        _kept_at(path, grant.name).unlink(missing_ok=True)


def first_invitation(path: Path, address: Address, trust: str) -> str:
    """Say how to get into a starting server. Its token is made once, and never again."""
    with TokenFile.editing(path) as tokens:
        tokens.address, tokens.trust = str(address), trust
        kept = _kept_at(path, FIRST)
        if not tokens.grants:
            token = tokens.add(Grant(FIRST))
        else:
            token = Invitation.parse(kept.read_text("utf-8")).token if kept.exists() else ""
        grant = tokens.grants.get(key_of(token))
        if grant is None or grant.revoked:
            return "Invite someone with `eigenloom-server token add NAME`."
        return _handed_over(path, {FIRST: Invitation(address, trust, token)})


def _kept_at(path: Path, name: str) -> Path:
    return path.with_name(f"{path.stem}-invitations") / f"{name}.txt"


def _handed_over(path: Path, invitations: Mapping[str, Invitation]) -> str:
    for name, invitation in invitations.items():
        kept = _kept_at(path, name)
        write_private(kept, f"{invitation.line()}\n".encode())
    if len(invitations) > 1:
        return f"{len(invitations)} invitations, to {invitation.address}, are in {kept.parent}"
    told = f"The invitation {name!r}, to {invitation.address}, is in {kept}"
    if sys.stdout.isatty():
        return f"{told}\nIt lets in whoever holds it:\n{invitation.line()}"
    return told
