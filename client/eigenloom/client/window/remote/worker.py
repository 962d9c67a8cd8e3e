"""Calls that wait for the network or the disk, made off the window's thread."""

import threading
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import TypeVar

from eigenloom.errors import EigenloomError, ModelMismatchError

T = TypeVar("T")

RETRY_S = 2.0  # how long to leave a server that has failed to answer


class Worker:
    """Does jobs in order, and hands their results to the thread that calls `deliver`.

    Its thread is a daemon, unlike an executor's: quitting must not wait for a dead server.
    """

    def __init__(self, wake: Callable[[], None], failed: Callable[[str], None]) -> None:
        self.pending = 0
        self.mismatched = False  # whether a job has met another model's hash
        self._wake, self._failed = wake, failed
        self._jobs: SimpleQueue[Callable[[], Callable[[], None]] | None] = SimpleQueue()
        self._results: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="eigenloom-window", daemon=True)

    def submit(self, job: Callable[[], T], done: Callable[[T], None]) -> None:
        self.pending += 1
        self._jobs.put(lambda: partial(done, job()))
        if self._thread.ident is None:  # most workers never get a job
            self._thread.start()

    def after(self, action: Callable[[], None]) -> None:
        """Do `action` now or, if results are still to come, once they have been delivered."""
        if self.pending:
            self.submit(lambda: None, lambda _: action())
        else:
            action()

    def deliver(self) -> None:
        while not self._results.empty():
            self.pending -= 1
            self._results.get()()

    def close(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                self._results.put(job())
            except Exception as error:
                self._results.put(partial(self._report, error))
            self._wake()

    def _report(self, error: Exception) -> None:
        self.mismatched |= isinstance(error, ModelMismatchError)
        if isinstance(error, EigenloomError):
            self._failed(str(error))
        elif isinstance(error, OSError):
            self._failed(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        else:
            raise error
