"""The server's TLS certificate: its own, made once, or an institution's."""

import re
import ssl
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.access.private_files import write_private
from eigenloom.wire.invitations import fingerprint

# A file may hold a key and remarks too.
_PEM = re.compile(r"-----BEGIN CERTIFICATE-----.*?-----END CERTIFICATE-----", re.DOTALL)


@dataclass(frozen=True)
class Certificate:
    chain: Path
    key: Path

    @classmethod
    def own(cls, folder: Path) -> "Certificate":
        """Return the certificate in `folder`, which is made if there is none."""
        own = cls(folder / "certificate.pem", folder / "key.pem")
        if not own.chain.exists():
            folder.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(folder / ".certificate.lock", mode=0o600):
                if not own.chain.exists():
                    own._make()
        return own

    def fingerprint(self) -> str:
        chain = _PEM.findall(self.chain.read_text("ascii", "ignore"))
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata="\n".join(chain))
        except (ValueError, ssl.SSLError):
            raise InvalidInputError(
                f"{self.chain} is not a PEM certificate. Give one that holds BEGIN CERTIFICATE."
            ) from None
        return fingerprint(ssl.PEM_cert_to_DER_cert(chain[0]))

    def pair(self) -> tuple[bytes, bytes]:
        """Return the key and the chain. They are tried first: gRPC does not say what is wrong."""
        pair = self.key.read_bytes(), self.chain.read_bytes()
        self.fingerprint()
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.chain, self.key, "")
        except ssl.SSLError:
            raise InvalidInputError(
                f"{self.key} does not hold the key of {self.chain}, in PEM and with no passphrase. "
                "Give that with --key."
            ) from None
        return pair

    def _make(self) -> None:
        from eigenloom.server.service.access.self_signed import new_pair  # it loads cryptography

        key, chain = new_pair()
        write_private(self.key, key)
        write_private(self.chain, chain)
