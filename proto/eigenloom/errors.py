"""The exceptions of Eigenloom. One raised on the server is raised again in the client."""


class EigenloomError(Exception):
    """Any failure that Eigenloom can explain. Its text names the cause."""


class InvalidInputError(EigenloomError, ValueError):
    """A value or a file cannot be used as it is."""


class NotFoundError(EigenloomError, LookupError):
    """No model, face or eigenvector has that name or number."""


class ModelMismatchError(EigenloomError):
    """The weights belong to another model, or the model has changed."""


class ServerUnavailableError(EigenloomError, ConnectionError):
    """No server answers at the address."""
