"""Invitations: where a server is, how to know it, and a token, in one line.

`eigenloom://TOKEN@HOST:PORT/TRUST` has no character that a shell would act on.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path

from eigenloom.errors import TOKEN_PREFIX, InvalidInputError, without_tokens
from eigenloom.formats.files import user_path
from eigenloom.wire.addresses import Address

BY_NAME = "by-name"
"""Trust any certificate for the host's name from an authority that this machine knows."""

PLAIN = "plain"
"""No TLS, which only loopback may do without."""

OWN_NAME = "eigenloom"
"""The name on a certificate that a server makes for itself."""

TOKEN_BYTES = 20

_MOST_CHARACTERS = 4096
_SCHEME = "eigenloom://"
_FORM = re.compile(
    rf"{_SCHEME}({TOKEN_PREFIX}[0-9a-f]{{{2 * TOKEN_BYTES}}})@([^/]+)"
    rf"/([0-9a-f]{{64}}|{BY_NAME}|{PLAIN})"
)


def fingerprint(certificate: bytes) -> str:
    """Return the SHA-256 of a DER certificate, in hexadecimal."""
    return hashlib.sha256(certificate).hexdigest()


@dataclass(frozen=True)
class Invitation:
    """A bare address is an invitation with no token and no TLS."""

    address: Address
    trust: str = PLAIN  # a fingerprint, BY_NAME or PLAIN
    token: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        if self.token and self.trust == PLAIN and not self.address.is_loopback:
            raise InvalidInputError(
                f"A token would cross the network to {self.address} unencrypted. Use an "
                "invitation with a certificate."
            )

    @classmethod
    def parse(cls, text: str) -> "Invitation":
        """Read an invitation, its .txt file, or HOST:PORT. No error repeats an invitation."""
        text = text.strip()
        if _SCHEME not in text and text.lower().endswith(".txt"):
            text = _text_of(user_path(text))
        elif _SCHEME not in text and TOKEN_PREFIX not in text:
            return cls(Address.parse(text))
        # Mail breaks long lines, and people copy the quotes and the full stop around one.
        match = _FORM.fullmatch("".join(text.split()).strip("\ufeff\"'<>."))
        if not match:
            raise InvalidInputError(
                f"That invitation is cut short or changed. Copy its whole line, from {_SCHEME} on."
            )
        return cls(Address.parse(match[2]), match[3], match[1])

    def line(self) -> str:
        """Return the text to hand over. It holds the token, which `str` and `repr` do not."""
        return f"{_SCHEME}{self.token}@{self.address}/{self.trust}"


def _text_of(path: Path) -> str:
    try:
        # An invitation is ASCII, so byte-order marks and UTF-16's padding can simply go.
        with path.open(encoding="ascii", errors="ignore") as file:
            return file.read(_MOST_CHARACTERS).replace("\0", "")
    except OSError as error:
        cause = without_tokens(f"{path} cannot be read: {error.strerror}.")
        raise InvalidInputError(cause) from None
