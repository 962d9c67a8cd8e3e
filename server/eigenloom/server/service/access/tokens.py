"""The token file. It holds each token's hash, so reading it lets nobody in."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from eigenloom.errors import TOKEN_PREFIX, InvalidInputError, NotFoundError
from eigenloom.server.service.access.private_files import write_private
from eigenloom.wire import limits
from eigenloom.wire.invitations import TOKEN_BYTES

FORMAT_VERSION = 1

_NAME = re.compile(r"\w[\w.@-]{0,63}")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Grant:
    """What one token allows."""

    name: str
    models: tuple[str, ...] | None = None  # None is every model, present and future
    streams: int = limits.STREAMS
    revoked: bool = False

    def __post_init__(self) -> None:
        # A name goes into logs, and names a file.
        if not _NAME.fullmatch(self.name) or TOKEN_PREFIX in self.name:
            raise InvalidInputError(
                f"{self.name!r} cannot name a token. Use up to 64 letters, digits and . @ - _"
            )
        if _WINDOWS_DEVICE.fullmatch(self.name):
            raise InvalidInputError(
                f"{self.name!r} cannot name a token, as Windows has a device of that name. Put a "
                "letter before it."
            )
        if self.streams < 1:
            raise InvalidInputError(f"A token needs at least 1 stream, not {self.streams}.")

    def covers(self, model: str) -> bool:
        return self.models is None or model in self.models


@dataclass
class TokenFile:
    grants: dict[str, Grant] = field(default_factory=dict)  # by the hash of the token
    address: str = ""  # that invitations give, with `trust`
    trust: str = ""

    @classmethod
    def read(cls, path: Path) -> "TokenFile":
        if not path.exists():
            raise InvalidInputError(
                f"There is no token file at {path}. Make one with `eigenloom-server token add`."
            )
        try:
            facts = json.loads(path.read_bytes())
            if facts["version"] != FORMAT_VERSION:
                raise ValueError(
                    f"it has format version {facts['version']!r}, not {FORMAT_VERSION}"
                )
            grants = {key: _grant(**entry) for key, entry in facts["tokens"].items()}
            return cls(grants, str(facts["address"]), str(facts["trust"]))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InvalidInputError(
                f"{path} is damaged or is not a token file ({error}). Restore it, or remove it "
                "and add the tokens again."
            ) from error

    @classmethod
    @contextmanager
    def editing(cls, path: Path) -> Iterator["TokenFile"]:
        """Yield the file, or an empty one, and write it back."""
        from filelock import FileLock

        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        # Without the lock, adding one token could undo the revoking of another.
        with FileLock(path.with_name(f".{path.name}.lock"), mode=0o600):
            tokens = cls.read(path) if path.exists() else cls()
            yield tokens
            facts = {
                "version": FORMAT_VERSION,
                "address": tokens.address,
                "trust": tokens.trust,
                "tokens": {key: vars(grant) for key, grant in tokens.grants.items()},
            }
            write_private(path, json.dumps(facts, indent=2).encode() + b"\n")

    def add(self, grant: Grant) -> str:
        """Return a new token."""
        if grant.name.casefold() in self._keys_in_use:
            raise InvalidInputError(
                f"There is already a token named {grant.name!r}. Revoke it, or use another name."
            )
        token = TOKEN_PREFIX + secrets.token_hex(TOKEN_BYTES)
        key = self._keys_in_use[grant.name.casefold()] = key_of(token)
        self.grants[key] = grant
        return token

    def revoke(self, name: str) -> Grant:
        """Mark a token, which stays in the file so that its holder can be told why it fails."""
        key = self._keys_in_use.pop(name.casefold(), None)
        if key is None:
            raise NotFoundError(
                f"No token in use is named {name!r}. See `eigenloom-server token list`."
            )
        self.grants[key] = replace(self.grants[key], revoked=True)
        return self.grants[key]

    @cached_property
    def _keys_in_use(self) -> dict[str, str]:
        """By name, whatever its case: some disks would give two such names one invitation file."""
        return {g.name.casefold(): key for key, g in self.grants.items() if not g.revoked}


def key_of(token: str) -> str:
    """Tokens are random and long, so a quick hash is as safe as a slow one."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _grant(name: str, models: list[str] | None, streams: int, revoked: bool) -> Grant:
    if models is not None and not (
        isinstance(models, list) and all(isinstance(model, str) for model in models)
    ):
        raise ValueError(f"the models of {name!r} are not a list of names")
    if not (isinstance(streams, int) and isinstance(revoked, bool)):
        raise ValueError(f"{name!r} needs a whole number of streams, and true or false for revoked")
    return Grant(name, None if models is None else tuple(models), streams, revoked)
