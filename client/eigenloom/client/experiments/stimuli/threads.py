"""Work on a stream of pictures in a few threads, in order and in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import islice
from typing import TypeVar

from tqdm import tqdm

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_BATCH_PIXELS = 1 << 20  # a thread is handed several small pictures at once


@contextmanager
def worked(
    work: Callable[[_Job], _Result], jobs: Iterable[_Job], count: int, pixels: int, title: str
) -> Iterator[Iterable[_Result]]:
    """Yield the results of `count` jobs of so many `pixels`, with a progress bar on a terminal.

    Unlike `Executor.map`, it takes only as many jobs as keep the threads busy.
    """
    threads, size = min(4, os.cpu_count() or 1), max(1, min(64, _BATCH_PIXELS // pixels))

    def results() -> Iterator[_Result]:
        waiting: deque[Future[list[_Result]]] = deque()
        remaining = iter(jobs)
        while batch := list(islice(remaining, size)):
            waiting.append(pool.submit(list, map(work, batch)))
            if len(waiting) > 2 * threads:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()

    with (
        ThreadPoolExecutor(threads) as pool,
        tqdm(results(), title, count, unit=" stimuli", disable=None, delay=0.5) as progress,
    ):
        yield progress
