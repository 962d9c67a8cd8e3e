"""Where the server's arithmetic runs."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from eigenloom.server.space.space import Space
from eigenloom.threads import CORES

T = TypeVar("T")

# Up to this many multiplications, about a millisecond, a frame is quicker than the hop to a thread.
_INLINE_WORK = 8_000_000


class Pools:
    """Two pools, so that a live frame never queues behind a script's batches."""

    def __init__(self) -> None:
        self.count = CORES
        self._live = ThreadPoolExecutor(self.count, "live")
        self._batch = ThreadPoolExecutor(self.count, "batch")

    async def frame(self, space: Space, work: Callable[[], T]) -> T:
        """Do the work of one picture, for someone who is waiting for it."""
        if space.work <= _INLINE_WORK:
            return work()
        return await asyncio.get_running_loop().run_in_executor(self._live, work)

    def batch(self, work: Callable[[], T]) -> "asyncio.Future[T]":
        """Start longer work."""
        return asyncio.get_running_loop().run_in_executor(self._batch, work)

    def close(self) -> None:
        self._live.shutdown(cancel_futures=True)
        self._batch.shutdown(cancel_futures=True)
