"""What one token has open, and whose turn it is."""

import asyncio
import time

from eigenloom.errors import LimitError, ServerUnavailableError
from eigenloom.server.service.access.tokens import Grant
from eigenloom.server.service.access.visits import Visit
from eigenloom.wire import limits

_DAWDLE_SECONDS = 0.5


class Account:
    def __init__(self) -> None:
        self.visits: set[Visit] = set()
        self.calls = asyncio.Semaphore(limits.WORKING_CALLS)
        self.batches = asyncio.Semaphore(limits.WORKING_CALLS)  # apart: their readers may dawdle

    def open(self, visit: Visit, grant: Grant) -> None:
        if len(self.visits) >= grant.streams:
            raise LimitError(
                f"The token {grant.name!r} already has {grant.streams} {limits.STREAMS_REFUSAL}. "
                "Close one, or ask the server's administrator for a token with more."
            )
        # The task outlasts the handler until its reply has gone, and so does the reply's memory.
        self.visits.add(visit)
        visit.task.add_done_callback(lambda _: self.visits.discard(visit))

    async def take_turn(self, visit: Visit, *, batch: bool) -> None:
        turns = self.batches if batch else self.calls
        evicting = asyncio.create_task(self._evict_dawdlers()) if batch and turns.locked() else None
        try:
            await turns.acquire()
        finally:
            if evicting:
                evicting.cancel()
        visit.turn = turns
        visit.task.add_done_callback(lambda _: visit.give_up_turn())

    async def _evict_dawdlers(self) -> None:
        """End batches that nobody is reading. The library resumes one when it is read again."""
        while True:
            holders = (visit for visit in self.visits if visit.turn is self.batches)
            slowest = min(holders, key=lambda visit: visit.unread_since, default=None)
            if slowest and time.monotonic() - slowest.unread_since > _DAWDLE_SECONDS:
                slowest.end(ServerUnavailableError("The batch was left unread. Ask for the rest."))
                slowest.give_up_turn()
            await asyncio.sleep(_DAWDLE_SECONDS / 2)
