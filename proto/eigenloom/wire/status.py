"""Eigenloom's exceptions as gRPC status codes, and back."""

from grpc import StatusCode

from eigenloom import errors

_ERRORS: dict[StatusCode, type[errors.EigenloomError]] = {
    StatusCode.INVALID_ARGUMENT: errors.InvalidInputError,
    StatusCode.NOT_FOUND: errors.NotFoundError,
    StatusCode.FAILED_PRECONDITION: errors.ModelMismatchError,
    StatusCode.UNAVAILABLE: errors.ServerUnavailableError,
    StatusCode.UNAUTHENTICATED: errors.AuthenticationError,
    StatusCode.PERMISSION_DENIED: errors.AccessDeniedError,
    StatusCode.RESOURCE_EXHAUSTED: errors.LimitError,
}


def code_of(error: errors.EigenloomError) -> StatusCode:
    return next((c for c, kind in _ERRORS.items() if isinstance(error, kind)), StatusCode.UNKNOWN)


def error_of(code: StatusCode, message: str) -> errors.EigenloomError:
    return _ERRORS.get(code, errors.EigenloomError)(message)
