"""The server's TLS certificate: its own, made once, or an institution's."""

import datetime
import ssl
from dataclasses import dataclass
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from filelock import FileLock

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.access.private_files import write_private
from eigenloom.wire.invitations import OWN_NAME, fingerprint

# Clients know this certificate by its fingerprint, so expiry would only void every invitation.
_LIFETIME = datetime.timedelta(days=36_500)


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
        try:
            first = x509.load_pem_x509_certificates(self.chain.read_bytes())[0]
        except ValueError:
            raise InvalidInputError(
                f"{self.chain} is not a PEM certificate. Give one that holds BEGIN CERTIFICATE."
            ) from None
        return fingerprint(first.public_bytes(serialization.Encoding.DER))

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
        key = ec.generate_private_key(ec.SECP256R1())
        name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, OWN_NAME)])
        start = datetime.datetime.now(datetime.timezone.utc) - datetime.timedelta(days=2)
        certificate = (
            x509.CertificateBuilder()
            .subject_name(name)
            .issuer_name(name)
            .public_key(key.public_key())
            .serial_number(x509.random_serial_number())
            .not_valid_before(start)
            .not_valid_after(start + _LIFETIME)
            .add_extension(x509.SubjectAlternativeName([x509.DNSName(OWN_NAME)]), critical=False)
            .sign(key, hashes.SHA256())
        )
        pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
        write_private(self.key, key.private_bytes(pem, form, serialization.NoEncryption()))
        write_private(self.chain, certificate.public_bytes(pem))
