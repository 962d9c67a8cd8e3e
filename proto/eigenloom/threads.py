"""Work on a stream of jobs in several threads, in order and in bounded memory."""

import os
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

if sys.platform == "linux":
    CORES = len(os.sched_getaffinity(0))  # on a cluster's node, a job is given only some
else:
    CORES = os.cpu_count() or 1


def map_ahead(
    work: Callable[[Job], Result], jobs: Iterable[Job], threads: int | None = None, batch: int = 1
) -> Generator[Result, None, None]:
    """Yield each job's result, by default with a thread for each core.

    Unlike `Executor.map`, it takes only as many jobs as keep the threads busy. A thread is handed
    `batch` jobs at once. Closing the generator drops the jobs that have not begun.
    """
    threads = threads or CORES
    pool = ThreadPoolExecutor(threads)
    waiting: deque[Future[list[Result]]] = deque()
    remaining = iter(jobs)
    try:
        while some := list(islice(remaining, batch)):
            waiting.append(pool.submit(list, map(work, some)))
            if len(waiting) > 2 * threads:
                yield from waiting.popleft().result()
        while waiting:
            yield from waiting.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
