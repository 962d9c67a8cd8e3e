"""The gRPC channel: calls that try again while the server is away, and fail with clear errors."""

import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from eigenloom.errors import EigenloomError, InvalidInputError, ServerUnavailableError
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire import limits
from eigenloom.wire.addresses import Address
from eigenloom.wire.status import error_of

Reply = TypeVar("Reply", bound=Message)

RETRY_SECONDS = 0.1
_CALL_SECONDS = 300.0
# What a server's restart looks like, directly or through a proxy.
_PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL, grpc.StatusCode.CANCELLED)


def is_passing(failure: grpc.RpcError) -> bool:
    """Might the same call succeed later?"""
    return failure.code() in _PASSING


class Channel:
    def __init__(self, address: Address, patience_s: float) -> None:
        self.address = address
        self.bytes_sent = 0
        self.bytes_received = 0
        self._patience_s = patience_s
        self._counting = threading.Lock()
        self._closed = False
        options = [
            *limits.GRPC_OPTIONS,
            ("grpc.enable_http_proxy", int(not address.is_loopback)),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 500),
            ("grpc.use_local_subchannel_pool", 1),  # a socket of its own, and its own back-off
        ]
        self._channel = grpc.insecure_channel(f"dns:///{address}", options)
        self._stub = FacesStub(self._channel)

    @property
    def stub(self) -> FacesStub:
        if self._closed:
            raise EigenloomError("The connection is closed.")
        return self._stub

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    def count(self, sent: int = 0, received: int = 0) -> None:
        with self._counting:
            self.bytes_sent += sent
            self.bytes_received += received

    def greet(self, method: "grpc.UnaryUnaryMultiCallable[Any, Any]", request: Message) -> None:
        """Make a first call, and fail at once if there is no server."""
        try:
            method(request, timeout=max(self._patience_s, 5))
        except grpc.RpcError as failure:
            raise self.explain(failure) from None

    def call(self, method: "grpc.UnaryUnaryMultiCallable[Any, Reply]", request: Message) -> Reply:
        """Make a call. No call changes the server, so any may be made twice."""
        size = request.ByteSize()
        if size > limits.MESSAGE_BYTES:
            raise InvalidInputError(
                f"That is {size >> 20} MiB to send; the limit is {limits.MESSAGE_BYTES >> 20} MiB."
            )
        retry = self.retrier()
        while True:
            try:
                reply: Reply = method(request, timeout=_CALL_SECONDS)
            except grpc.RpcError as failure:
                retry(failure)
            else:
                self.count(size, reply.ByteSize())
                return reply

    def retrier(self) -> Callable[[grpc.RpcError], None]:
        """Return a function that pauses after a failure, or raises if it is time to give up."""
        since = None

        def retry(failure: grpc.RpcError) -> None:
            nonlocal since
            if not is_passing(failure):
                raise self.explain(failure) from None
            since = since or time.monotonic()
            self.check_patience(since)
            time.sleep(RETRY_SECONDS)
            if self._closed:
                raise EigenloomError("The connection is closed.") from None

        return retry

    def check_patience(self, since: float) -> None:
        """Raise if the server has been away too long. `since` is by `time.monotonic`."""
        if time.monotonic() - since >= self._patience_s:
            raise ServerUnavailableError(
                f"The server at {self.address} went away, and has not come back in "
                f"{self._patience_s:g} s."
            ) from None

    def explain(self, failure: grpc.RpcError) -> EigenloomError:
        code = failure.code()
        if code in (*_PASSING, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.UNIMPLEMENTED):
            return ServerUnavailableError(
                f"No Eigenloom server answers at {self.address}. Check the address, or start one "
                "with `eigenloom-server serve`."
            )
        return error_of(code, failure.details() or code.name)
