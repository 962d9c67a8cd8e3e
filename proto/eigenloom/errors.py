"""The exceptions of Eigenloom. One raised on the server is raised again in the client."""

import re

TOKEN_PREFIX = "elt_"
"""Every token starts so, which lets it be found in text where it does not belong."""


def without_tokens(text: str) -> str:
    """Blank out tokens, which get into messages when an invitation is pasted in the wrong place."""
    return re.sub(rf"{TOKEN_PREFIX}[0-9a-f]{{8,}}", "(token)", text)


class EigenloomError(Exception):
    """Any failure that Eigenloom can explain. Its text names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(without_tokens(message))


class InvalidInputError(EigenloomError, ValueError):
    """A value or a file cannot be used as it is."""


class NotFoundError(EigenloomError, LookupError):
    """No model, face or eigenvector has that name or number."""


class ModelMismatchError(EigenloomError):
    """The weights belong to another model, or the model has changed."""


class ServerUnavailableError(EigenloomError, ConnectionError):
    """No server answers at the address."""


class AuthenticationError(EigenloomError):
    """One end has not proved who it is: the token or the server's certificate is wrong."""


class AccessDeniedError(EigenloomError):
    """The token is good, but not for that model."""


class LimitError(EigenloomError):
    """A message is too large, or a token has too many streams open."""
