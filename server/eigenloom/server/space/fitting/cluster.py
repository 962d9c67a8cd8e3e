"""Running the block functions on the workers of a Dask scheduler."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

import numpy as np

from eigenloom.console import install_line
from eigenloom.errors import EigenloomError, ServerUnavailableError
from eigenloom.server.space.fitting.blocks import Blocks, Progress, Result, Workers

try:
    from distributed import Client, KilledWorker
except ModuleNotFoundError as error:
    raise EigenloomError(f"--scheduler needs Dask. {install_line('dask')}") from error

WAIT_S = 10


@contextmanager
def connect_workers(address: str, progress: Progress | None = None) -> Iterator[Workers]:
    """Yield the workers of the scheduler at `address`."""
    # Dask logs a traceback for each failure that is raised here in one line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=WAIT_S, set_as_default=False)  # type: ignore[no-untyped-call,unused-ignore]
    except (OSError, ValueError) as error:
        raise ServerUnavailableError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_S)
        except asyncio.TimeoutError as error:
            raise ServerUnavailableError(
                f"The scheduler at {address} has no workers. Start some: dask worker {address}"
            ) from error
        try:
            yield _Cluster(client, progress)
        except (CancelledError, KilledWorker) as error:
            raise ServerUnavailableError(
                f"The cluster at {address} lost a worker or could not run the job. See that each "
                "worker has Eigenloom and enough memory, and train again."
            ) from error


class _Cluster(Workers):
    """Each block goes to a worker once, and stays there for every pass over the faces."""

    def __init__(self, client: Any, progress: Progress | None) -> None:
        super().__init__(progress)
        self._client = client
        self._held: dict[Blocks, list[Any]] = {}

    def _results(
        self, function: Callable[..., Result], blocks: Blocks, shared: tuple[Any, ...]
    ) -> Iterator[Result]:
        addresses = sorted(self._client.nthreads())
        if not addresses:
            raise CancelledError
        if blocks not in self._held:
            self._held[blocks] = [
                self._send(np.ascontiguousarray(block), workers=[addresses[at % len(addresses)]])
                for at, block in enumerate(blocks)
            ]
        sent = [None if value is None else self._send(value, broadcast=True) for value in shared]
        # Results are taken in order, so that sums round as they do in one process, and only a
        # few are asked for ahead, so that they do not pile up on the workers.
        running: deque[Any] = deque()
        for block in self._held[blocks]:
            running.append(self._client.submit(function, block, *sent, pure=False))
            if len(running) > 2 * len(addresses):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def _send(self, array: Any, **where: Any) -> Any:
        return self._client.scatter([array], hash=False, **where)[0]
