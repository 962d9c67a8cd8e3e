"""The gRPC channel: calls that try again while the server is away, and fail with clear errors."""

import os
import random
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import grpc
from google.protobuf.message import Message

from eigenloom.client import trust
from eigenloom.client.turns import Turns
from eigenloom.errors import (
    AuthenticationError,
    EigenloomError,
    InvalidInputError,
    ServerUnavailableError,
)
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire import limits
from eigenloom.wire.invitations import PLAIN, Invitation
from eigenloom.wire.status import error_of

Reply = TypeVar("Reply", bound=Message)

RETRY_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 0.6
_CALL_SECONDS = 300.0
# What a server's restart looks like, directly or through a proxy.
_PASSING = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL, grpc.StatusCode.CANCELLED)
_jitter = random.Random()  # an experiment may have seeded the shared one

# gRPC's own resolver knows only DNS, and not names such as lecturer.local that the system does.
os.environ.setdefault("GRPC_DNS_RESOLVER", "native")


def is_passing(failure: grpc.RpcError) -> bool:
    """Might the same call succeed later?"""
    return failure.code() in _PASSING and not _is_another_server(failure)


def _is_another_server(failure: grpc.RpcError) -> bool:
    return failure.code() in _PASSING and "CERTIFICATE_VERIFY_FAILED" in (failure.details() or "")


def pause_after(since: float) -> float:
    """Return how long to wait before trying again, for a server that has been away `since`.

    It grows and is random, so that a crowd does not come back all at once.
    """
    longest = min(RETRY_SECONDS + (time.monotonic() - since) / 2, _LONGEST_PAUSE_SECONDS)
    return _jitter.uniform(longest / 2, longest)


def open_channel(invitation: Invitation) -> tuple[grpc.Channel, FacesStub]:
    """Return a channel that only the invitation's server can answer, and a stub with its token."""
    address, plain = invitation.address, invitation.trust == PLAIN
    options = [
        *limits.GRPC_OPTIONS,
        ("grpc.enable_http_proxy", int(plain and not address.is_loopback)),
        ("grpc.initial_reconnect_backoff_ms", 100),
        ("grpc.max_reconnect_backoff_ms", 500),
        ("grpc.use_local_subchannel_pool", 1),  # a socket of its own, and its own back-off
    ]
    if plain:
        channel = grpc.insecure_channel(f"dns:///{address}", options)
    else:
        credentials, name = trust.credentials(address, invitation.trust)
        options.append(("grpc.ssl_target_name_override", name))
        channel = grpc.secure_channel(f"dns:///{address}", credentials, options)
    # Not as call credentials, for which gRPC starts a thread at every call.
    metadata = (("authorization", f"Bearer {invitation.token}"),) if invitation.token else None
    stub = FacesStub(channel)
    for method in pb.DESCRIPTOR.services_by_name["Faces"].methods:
        timeout = None if method.name == "Live" else _CALL_SECONDS
        bare = getattr(stub, method.name)
        setattr(stub, method.name, _Bound(bare, metadata=metadata, timeout=timeout))
    return channel, stub


class _Bound(partial[Any]):
    def __repr__(self) -> str:
        return "<call>"  # a debugger or a test runner would otherwise show the token


class Channel:
    def __init__(self, invitation: Invitation, patience_s: float) -> None:
        self.address = invitation.address
        self.bytes_sent = 0
        self.bytes_received = 0
        self._plain = invitation.trust == PLAIN
        self._patience_s = patience_s
        self._counting = threading.Lock()
        self._turns = Turns()
        self._closed = False
        self._channel, self._stub = open_channel(invitation)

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
            if self._plain and is_passing(failure) and trust.speaks_tls(self.address):
                raise AuthenticationError(
                    f"The server at {self.address} uses TLS and needs a token. Connect with the "
                    "invitation (eigenloom://...) from its administrator, not the bare address."
                ) from None
            raise self.explain(failure) from None

    def call(self, method: "grpc.UnaryUnaryMultiCallable[Any, Reply]", request: Message) -> Reply:
        """Make a call. No call changes the server, so any may be made twice."""
        size = request.ByteSize()
        if size > limits.MESSAGE_BYTES:
            raise InvalidInputError(
                f"That is {size >> 20} MiB to send; the limit is {limits.MESSAGE_BYTES >> 20} MiB."
            )
        reply = self._turns.take(partial(self._answered, method, request))
        self.count(size, reply.ByteSize())
        return reply

    def _answered(
        self, method: "grpc.UnaryUnaryMultiCallable[Any, Reply]", request: Message
    ) -> Reply:
        retry = self.retrier()
        while True:
            try:
                reply: Reply = method(request)
            except grpc.RpcError as failure:
                if failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                    raise ServerUnavailableError(
                        f"The server at {self.address} has not answered in {_CALL_SECONDS:g} s."
                    ) from None
                retry(failure)
            else:
                return reply

    def retrier(self, *, awaits_turn: bool = False) -> Callable[[grpc.RpcError], None]:
        """Return a function that pauses after a failure, or raises if it is time to give up.

        A batch `awaits_turn` by trying again. It cannot hold one, as its reader may make calls.
        """
        since = None

        def retry(failure: grpc.RpcError) -> None:
            nonlocal since
            since = since or time.monotonic()
            crowded = awaits_turn and limits.STREAMS_REFUSAL in (failure.details() or "")
            waits = crowded and time.monotonic() - since < self._patience_s
            # A batch that is read slowly outlasts its deadline, and simply goes on in another call.
            if is_passing(failure) or failure.code() == grpc.StatusCode.DEADLINE_EXCEEDED:
                self.check_patience(since)
            elif not waits:
                raise self.explain(failure) from None
            time.sleep(pause_after(since))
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
        if _is_another_server(failure):
            return trust.wrong_certificate(self.address)
        if code in (*_PASSING, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.UNIMPLEMENTED):
            return trust.no_server(self.address)
        return error_of(code, failure.details() or code.name)
