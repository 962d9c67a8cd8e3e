"""The tokens that a running server honours, which follow its token file."""

import logging
from pathlib import Path

from eigenloom.errors import AuthenticationError, InvalidInputError
from eigenloom.server.service.access.tokens import Grant, TokenFile
from eigenloom.server.service.stamps import Stamp, stamp_of

_log = logging.getLogger(__name__)


class Tokens:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._stamp: Stamp | None = stamp_of(path)
        self._grants: dict[str, Grant] | None = TokenFile.read(path).grants

    def refresh(self) -> bool:
        """Read the file if it has changed, and say whether it had."""
        stamp = stamp_of(self._path)
        if stamp == self._stamp and self._grants is not None:
            return False
        news, self._stamp = stamp != self._stamp, stamp
        try:
            self._grants = TokenFile.read(self._path).grants
        except (InvalidInputError, OSError) as error:
            # The edit that broke it may have been a revocation, so the old tokens cannot stand.
            self._grants = None
            if news:
                _log.error("Refusing every token: %s", error)
        else:
            _log.info("Read %s again", self._path)
        return news

    def grant(self, key: str | None) -> Grant:
        """Return what the token with this hash allows, or raise."""
        advice = "Ask the server's administrator for an invitation, and connect with that."
        if key is None:
            raise AuthenticationError(f"This server needs a token, and none was given. {advice}")
        if self._grants is None:
            raise AuthenticationError(
                "The server cannot read its token file, so it lets nobody in. Tell its "
                "administrator."
            )
        grant = self._grants.get(key)
        if grant is None:
            raise AuthenticationError(f"This server does not know that token. {advice}")
        if grant.revoked:
            raise AuthenticationError(f"The token {grant.name!r} has been revoked. {advice}")
        return grant
