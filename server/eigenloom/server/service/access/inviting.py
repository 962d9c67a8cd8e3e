"""Making invitations, and handing them over without leaving a token in a log."""

import socket
import sys
from pathlib import Path

from eigenloom.server.service.access.private_files import write_private
from eigenloom.server.service.access.tokens import Grant, TokenFile, key_of
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import PLAIN, Invitation

FIRST = "first"
"""The name of the token that a server makes for itself."""


def reachable(listening: Address) -> Address:
    """Return the address that others would use for one that a server listens on."""
    everywhere = listening.host in ("0.0.0.0", "::")
    return Address(socket.gethostname(), listening.port) if everywhere else listening


def add_invitation(path: Path, grant: Grant, address: Address, trust: str) -> str:
    """Add a token to the file at `path`, and return what to tell the administrator."""
    with TokenFile.editing(path) as tokens:
        if trust != PLAIN:  # one for trying a replica says nothing of where others come in
            tokens.address, tokens.trust = str(address), trust
        return _handed_over(path, grant.name, Invitation(address, trust, tokens.add(grant)))


def revoke(path: Path, name: str) -> None:
    TokenFile.read(path)  # a mistyped path is an error, and not a new file
    with TokenFile.editing(path) as tokens:
        _kept_at(path, tokens.revoke(name).name).unlink(missing_ok=True)


def first_invitation(path: Path, address: Address, trust: str) -> str:
    """The same for a starting server. Its token is made once, and never after a revocation."""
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
        return _handed_over(path, FIRST, Invitation(address, trust, token))


def _kept_at(path: Path, name: str) -> Path:
    return path.with_name(f"{path.stem}-invitations") / f"{name}.txt"


def _handed_over(path: Path, name: str, invitation: Invitation) -> str:
    kept = _kept_at(path, name)
    write_private(kept, f"{invitation.line()}\n".encode())
    if sys.stdout.isatty():
        return f"The invitation {name!r} lets in whoever holds it:\n{invitation.line()}"
    return f"The invitation {name!r}, to {invitation.address}, is in {kept}"
