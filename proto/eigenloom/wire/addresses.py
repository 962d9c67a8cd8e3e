"""Server addresses as people write them: HOST:PORT, where either part may be left out."""

import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from eigenloom.errors import TOKEN_PREFIX, InvalidInputError

DEFAULT_HOST = "127.0.0.1"
DEFAULT_PORT = 50051


@dataclass(frozen=True)
class Address:
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT

    @classmethod
    def parse(cls, text: str, default_port: int = DEFAULT_PORT) -> "Address":
        try:
            parts = urlsplit(f"//{text.strip()}")
            if parts.path or parts.query or parts.fragment or "@" in parts.netloc:
                raise ValueError
            host = parts.hostname or DEFAULT_HOST
            if ":" in host:
                ipaddress.IPv6Address(host)
            elif not re.fullmatch(r"[\w.-]+", host) or TOKEN_PREFIX in host:
                raise ValueError
            host.encode("idna")  # as sockets will: it refuses empty and overlong labels
            port = default_port if parts.port is None else parts.port
        except ValueError:
            raise InvalidInputError(
                f"That is not a server's address. Write HOST:PORT, such as {cls()}."
            ) from None
        return cls(host, port)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"
