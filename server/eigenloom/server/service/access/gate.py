"""What every call passes through: its token, its limits, its errors and its line in the log.

This is an interceptor, so a call that is added later is guarded without its author's help. All
of it happens once a call; a message within a stream meets only a check of its length.
"""

import asyncio
import inspect
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeAlias

import grpc
from google.protobuf.message import DecodeError

from eigenloom.errors import (
    AuthenticationError,
    EigenloomError,
    InvalidInputError,
    LimitError,
    ServerUnavailableError,
)
from eigenloom.server.service.access.accounts import Account
from eigenloom.server.service.access.served_tokens import Tokens
from eigenloom.server.service.access.tokens import Grant, key_of
from eigenloom.server.service.access.visits import Visit, current_visit
from eigenloom.wire import limits
from eigenloom.wire.status import code_of

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"
Handler: TypeAlias = "grpc.RpcMethodHandler[Any, Any]"

_HEALTH = "/grpc.health.v1.Health/"
_HEALTH_REQUEST_BYTES = 1024
_PROBE = Grant("health", models=())
_PROBE_SECONDS = 2.0
_PROBES_READ_AT_ONCE = 4
_LOCAL = Grant("local", streams=limits.OPEN_CALLS)
_STOPPING = "The server is stopping."

_log = logging.getLogger(__name__)


class Gate(grpc.aio.ServerInterceptor):
    """With no `tokens`, everyone may use every model."""

    def __init__(self, tokens: Tokens | None) -> None:
        self.on_end: list[Callable[[Visit, grpc.StatusCode, float], None]] = []
        self.on_start: list[Callable[[Visit], None]] = []
        self._tokens = tokens
        self._accounts: defaultdict[Grant, Account] = defaultdict(Account)
        self._guarded: dict[str, Handler] = {}
        self._probes = asyncio.Semaphore(_PROBES_READ_AT_ONCE)
        self._draining = False

    @property
    def demands_tokens(self) -> bool:
        return self._tokens is not None

    @property
    def visits(self) -> list[Visit]:
        return [visit for account in list(self._accounts.values()) for visit in [*account.visits]]

    def check_tokens(self) -> None:
        """End the calls of every token that has been revoked or changed."""
        if self._tokens and self._tokens.refresh():
            for visit in self.visits:
                try:
                    if visit.key and self._tokens.grant(visit.key) != visit.grant:
                        visit.end(ServerUnavailableError("The token has changed. Call again."))
                except AuthenticationError as refusal:
                    visit.end(refusal)

    def withdraw(self, models: set[str]) -> None:
        """End the streams that have drawn these models. Their clients open the others again."""
        for visit in self.visits:
            if visit.endless and visit.models & models:
                visit.end(ServerUnavailableError("A model has changed or gone. Call again."))

    def drain(self) -> None:
        """End the streams that would never end by themselves. Their clients go elsewhere."""
        self._draining = True
        for visit in self.visits:
            if visit.endless:
                visit.end(ServerUnavailableError(_STOPPING))

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable["Handler | None"]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> "Handler | None":
        path = handler_call_details.method
        if path not in self._guarded:
            handler = await continuation(handler_call_details)
            if handler is None:
                return None
            self._guarded[path] = self._guard(path, handler)
        return self._guarded[path]

    def _guard(self, path: str, handler: Handler) -> Handler:
        """Take every call's requests as a stream, so that none is read before it is let in."""
        most = limits.LIVE_REQUEST_BYTES if handler.request_streaming else limits.MESSAGE_BYTES
        if path.startswith(_HEALTH):
            most = _HEALTH_REQUEST_BYTES
        parse: Any = handler.request_deserializer

        def parse_within_limit(data: bytes) -> Any:
            # Before parsing, which can take fifty times the memory of the bytes.
            if len(data) > most:
                raise LimitError(f"That request is {len(data):,} bytes; the limit is {most:,}.")
            try:
                return parse(data)
            except DecodeError:
                raise InvalidInputError("That request is not a message of this call.") from None

        async def guarded(requests: AsyncIterator[Any], context: Context) -> Any:
            return await self._visit(path, handler, requests, context)

        if handler.response_streaming:
            make = grpc.stream_stream_rpc_method_handler
        else:
            make = grpc.stream_unary_rpc_method_handler
        return make(guarded, parse_within_limit, handler.response_serializer)

    async def _visit(
        self, path: str, handler: Handler, requests: AsyncIterator[Any], context: Context
    ) -> Any:
        visit = Visit(path.rpartition("/")[2], context)
        began, code = time.perf_counter(), grpc.StatusCode.OK
        try:
            try:
                await self._admit(visit, path, handler)
                request = requests if handler.request_streaming else await self._request(visit)
                return await _answer(handler, request, context)
            except asyncio.CancelledError:
                if visit.ended_by is None:
                    code = grpc.StatusCode.CANCELLED
                    raise
                failure = visit.ended_by
            except EigenloomError as error:
                failure = error
            except grpc.aio.AbortError:
                code = context.code()  # type: ignore[assignment,unused-ignore]
                raise
            except grpc.aio.BaseError:  # a write to a client that has gone
                code = grpc.StatusCode.CANCELLED
                return None
            except Exception:
                # Its own text could hold a path, so that goes only to the log.
                _log.exception("%s failed", visit.method)
                failure = EigenloomError("The server failed at this call. Its log says why.")
            code, visit.ended_by = code_of(failure), failure
        finally:
            visit.finished = True
            for tell in self.on_end:
                tell(visit, code, time.perf_counter() - began)
        return await context.abort(code, str(failure))

    async def _admit(self, visit: Visit, path: str, handler: Handler) -> None:
        is_health = path.startswith(_HEALTH)
        visit.endless = handler.request_streaming or (is_health and handler.response_streaming)
        if visit.endless and self._draining:
            raise ServerUnavailableError(_STOPPING)
        if is_health:
            grant = _PROBE
        elif self._tokens is None:
            grant = _LOCAL
        else:
            self.check_tokens()
            scheme, _, token = visit.header("authorization").partition(" ")
            visit.key = key_of(token) if scheme.lower() == "bearer" else None
            grant = self._tokens.grant(visit.key)
        visit.grant = grant
        account = self._accounts[grant]
        account.open(visit, grant)
        if not (visit.endless or is_health):
            await account.take_turn(visit, batch=handler.response_streaming)
        current_visit.set(visit)
        for tell in self.on_start:
            tell(visit)

    async def _request(self, visit: Visit) -> Any:
        if visit.grant is not _PROBE:
            request = await visit.context.read()
        else:
            # gRPC holds a whole message before its length can be checked, and anyone may send one.
            async with self._probes:
                late = ServerUnavailableError("The request did not come in time.")
                timer = asyncio.get_running_loop().call_later(_PROBE_SECONDS, visit.end, late)
                try:
                    request = await visit.context.read()
                finally:
                    timer.cancel()
        if request is grpc.aio.EOF:  # type: ignore[attr-defined,unused-ignore]
            raise InvalidInputError("The call came with no request.")
        return request


async def _answer(handler: Handler, request: Any, context: Context) -> Any:
    """Run a handler of any of gRPC's four kinds."""
    behaviour: Any = (
        handler.unary_unary or handler.unary_stream or handler.stream_unary or handler.stream_stream
    )
    answer = behaviour(request, context)
    if not inspect.isasyncgen(answer):
        return await answer
    async for reply in answer:
        await context.write(reply)
    return None
