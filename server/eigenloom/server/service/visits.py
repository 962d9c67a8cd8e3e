"""One call, from the gate's point of view: who is calling, and which models they have used."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import grpc

from eigenloom.errors import EigenloomError, ServerUnavailableError
from eigenloom.server.service.tokens import Grant
from eigenloom.wire import limits


class Visit:
    """Made on the task that serves the call."""

    def __init__(self, method: str, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
        task = asyncio.current_task()
        assert task is not None
        self.task = task
        self.method = method
        self.context = context
        self.key: str | None = None  # the hash of the token
        self.grant: Grant | None = None  # once the token is known
        self.models: set[str] = set()
        self.endless = False  # does it last for as long as the client likes?
        self.ended_by: EigenloomError | None = None
        self.finished = False

    def header(self, name: str) -> str:
        headers: Any = self.context.invocation_metadata() or ()
        return next((value for key, value in headers if key == name), "")

    def end(self, reason: EigenloomError) -> None:
        """Stop the call, and tell its client why."""
        if not self.finished and self.ended_by is None:
            self.ended_by = reason
            self.task.cancel()

    @contextmanager
    def ended_by_silence(self, heard_at: Callable[[], float]) -> Iterator[None]:
        """On a shared server, end the call if its client goes quiet. Times are the loop's.

        A proxy answers gRPC's pings itself, long after the client behind it has gone.
        """
        loop = asyncio.get_running_loop()
        reason = f"Nothing came for {limits.SILENCE_SECONDS} s. Ping an idle stream every 10 s."
        timer: asyncio.TimerHandle

        def check() -> None:
            nonlocal timer
            due = heard_at() + limits.SILENCE_SECONDS
            if due > loop.time():
                timer = loop.call_at(due, check)
            elif self.key:
                self.end(ServerUnavailableError(reason))

        timer = loop.call_later(limits.SILENCE_SECONDS, check)
        try:
            yield
        finally:
            timer.cancel()


current_visit: ContextVar[Visit] = ContextVar("current_visit")
"""Set by the gate once a call is let in. Without it, the catalogue shows no model."""
