"""One call, from the gate's point of view: who is calling, and which models they have used."""

import asyncio
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import grpc

from eigenloom.errors import EigenloomError, ServerUnavailableError
from eigenloom.server.service.access.tokens import Grant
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
        self.unread_since = math.inf  # when a batch began to wait for its reader, if it is waiting
        self.turn: asyncio.Semaphore | None = None  # that it holds

    def give_up_turn(self) -> None:
        if self.turn:
            self.turn.release()
            self.turn = None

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
        watching = asyncio.create_task(self._watch(heard_at)) if self.key else None
        try:
            yield
        finally:
            if watching:
                watching.cancel()

    async def _watch(self, heard_at: Callable[[], float]) -> None:
        most = limits.SILENCE_SECONDS
        left: float = most
        while left > 0:
            await asyncio.sleep(left)
            left = heard_at() + most - asyncio.get_running_loop().time()
        self.end(
            ServerUnavailableError(f"Nothing came for {most} s. Ping an idle stream every 10 s.")
        )


current_visit: ContextVar[Visit] = ContextVar("current_visit")
"""Set by the gate once a call is let in. Without it, the catalogue shows no model."""
