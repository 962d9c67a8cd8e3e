"""Work on each of a set's pictures, in a few threads and with a progress bar."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager

from eigenloom.progress import progress
from eigenloom.threads import CORES, Job, Result, map_ahead

_BATCH_PIXELS = 1 << 20  # a thread is handed several small pictures at once


@contextmanager
def worked(
    work: Callable[[Job], Result], jobs: Iterable[Job], count: int, pixels: int, title: str
) -> Iterator[Iterable[Result]]:
    """Yield the results of `count` jobs of so many `pixels`, with a progress bar on a terminal."""
    threads, batch = min(4, CORES), max(1, min(64, _BATCH_PIXELS // pixels))
    with (
        closing(map_ahead(work, jobs, threads, batch)) as results,
        closing(progress(results, title, count, "stimuli")) as shown,
    ):
        yield shown
