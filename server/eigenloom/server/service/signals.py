"""Hearing that the server should stop, and how soon."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

DRAIN_SECONDS = 20.0
"""How long calls under way may take to finish after SIGTERM, or Ctrl-Break on Windows."""

_INTERRUPT_SECONDS = 0.5


def requests_to_stop(until_input_ends: bool) -> "asyncio.Queue[float]":
    """Return a queue that gets, for each request to stop, how long calls may take to finish."""
    loop = asyncio.get_running_loop()
    stops: asyncio.Queue[float] = asyncio.Queue()

    def stop(grace: float = _INTERRUPT_SECONDS) -> None:
        with suppress(RuntimeError):  # it has stopped already
            loop.call_soon_threadsafe(stops.put_nowait, grace)

    if sys.platform == "win32":  # whose loop wakes for a signal, but cannot take its handler
        signal.signal(signal.SIGINT, lambda *_: stop())
        signal.signal(signal.SIGBREAK, lambda *_: stop(DRAIN_SECONDS))
    else:  # a plain handler would wait for the loop to wake, if one of gRPC's threads was signalled
        loop.add_signal_handler(signal.SIGINT, stop)
        loop.add_signal_handler(signal.SIGTERM, stop, DRAIN_SECONDS)
    if until_input_ends:
        _at_end_of_input(stop)
    return stops


def _at_end_of_input(stop: Callable[[], None]) -> None:
    # On Windows a waiting read blocks every other use of the pipe, and libraries examine standard
    # input as they load. So the pipe moves to a descriptor that only this thread knows.
    pipe = os.dup(0)
    with open(os.devnull, "rb") as nothing:  # noqa: PTH123
        os.dup2(nothing.fileno(), 0)

    def wait() -> None:
        while os.read(pipe, 4096):
            pass
        stop()

    threading.Thread(target=wait, daemon=True).start()
