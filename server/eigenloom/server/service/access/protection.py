"""Deciding what protects a server: nothing on loopback, and TLS with tokens anywhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.access.inviting import add_invitations, first_invitation
from eigenloom.server.service.access.own_addresses import reachable
from eigenloom.server.service.access.private_files import state_folder
from eigenloom.server.service.access.tokens import Grant, TokenFile
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import BY_NAME, PLAIN

if TYPE_CHECKING:
    from eigenloom.server.service.access.certificates import Certificate


def default_token_file() -> Path:
    return state_folder() / "tokens.json"


@dataclass(frozen=True)
class Protection:
    """The administrator's choices. Each one adds protection; none takes it away."""

    tokens: Path | None = None
    advertise: Address | None = None
    certificate: Path | None = None
    key: Path | None = None
    by_name: bool = False

    def __post_init__(self) -> None:
        if (self.key or self.by_name) and not self.certificate:
            raise InvalidInputError("--key and --by-name need --certificate FILE too.")

    def uses_tls(self, listening: Address) -> bool:
        return bool(not listening.is_loopback or self.advertise or self.certificate)

    def token_file(self, listening: Address) -> Path | None:
        return self.tokens or (default_token_file() if self.uses_tls(listening) else None)

    def key_and_chain(self) -> tuple[bytes, bytes]:
        return self._certificate().pair()

    def trust(self) -> str:
        """Return how an invitation's holder will know the server."""
        fingerprint = self._certificate().fingerprint()
        return BY_NAME if self.by_name else fingerprint

    def welcome(self, listening: Address) -> str:
        """Make the first invitation if it is this server's to make, and say how to get in."""
        # A token file that was named may be shared by replicas, and read-only.
        if self.tokens and (self.tokens.exists() or not self.uses_tls(listening)):
            return f"Every call needs a token from {self.tokens}"
        if path := self.token_file(listening):
            address, *others = self._advertised(listening)
            return first_invitation(path, address, self.trust()) + _other_ways(others)
        return ""

    def invite(self, grants: Sequence[Grant], *, plain: bool = False) -> str:
        """Add tokens, and say where their invitations are. What is not chosen is as it was last."""
        path = self.tokens or default_token_file()
        if plain:
            return add_invitations(path, grants, self._advertised(Address())[0], PLAIN)
        last = TokenFile.read(path) if path.exists() else TokenFile()
        address, *others = self._advertised(Address.parse(last.address or "0.0.0.0"))
        trust = self.trust() if self.certificate or not last.trust else last.trust
        return add_invitations(path, grants, address, trust) + _other_ways(others)

    def _advertised(self, usual: Address) -> list[Address]:
        if self.advertise is None:
            return reachable(usual)
        return [Address(self.advertise.host, self.advertise.port or usual.port)]

    def _certificate(self) -> "Certificate":
        from eigenloom.server.service.access.certificates import Certificate

        if self.certificate:
            return Certificate(self.certificate, self.key or self.certificate)
        return Certificate.own(state_folder())


def _other_ways(addresses: Sequence[Address]) -> str:
    if not addresses:
        return ""
    hosts = ", ".join(address.host for address in addresses)
    return f"\nThis machine is also {hosts}. If others reach it there, pass that to --advertise."
