"""The server's log: one line for each call, saying who did what."""

import logging
import sys
import threading
from contextlib import suppress
from queue import Full, Queue
from urllib.parse import unquote

import grpc

from eigenloom.errors import without_tokens
from eigenloom.server.service.access.visits import Visit

_WAITING_LINES = 10_000
_LAST_WORDS_SECONDS = 2.0

_log = logging.getLogger(__name__)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_tokens(super().format(record))


class _Writer(logging.Handler):
    """Writes on its own thread: a Windows console takes nothing while text in it is selected.

    If nobody reads the log, lines are dropped, and the server neither grows nor fails to exit.
    """

    def __init__(self) -> None:
        super().__init__()
        self._lines: Queue[str | None] = Queue(_WAITING_LINES)
        self._thread = threading.Thread(target=self._write, name="log", daemon=True)
        self._thread.start()

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(Full):
            self._lines.put_nowait(f"{self.format(record)}\n")

    def close(self) -> None:
        with suppress(Full):
            self._lines.put(None, timeout=_LAST_WORDS_SECONDS)
            self._thread.join(_LAST_WORDS_SECONDS)

    def _write(self) -> None:
        # Not through sys.stderr, whose lock a blocked write would hold as Python exits.
        with open(2, "w", 1, sys.stderr.encoding, "backslashreplace", closefd=False) as log:
            for line in iter(self._lines.get, None):
                log.write(line)


def log_to_stderr() -> None:
    handler = _Writer()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("eigenloom").setLevel(logging.INFO)


def log_start(visit: Visit) -> None:
    """A stream may last for days, so its start has a line too."""
    if visit.endless and visit.key:
        _log.info("%s opened", _who_and_what(visit))


def log_end(visit: Visit, code: grpc.StatusCode, seconds: float) -> None:
    if visit.grant and not visit.key:  # a health check
        return
    models = f" model={','.join(sorted(visit.models))}" if visit.models else ""
    cause = f" {str(visit.ended_by)!r}" if visit.ended_by else ""
    _log.info("%s%s %s %.3fs%s", _who_and_what(visit), models, code.name, seconds, cause)


def _who_and_what(visit: Visit) -> str:
    # A client can claim any header, so the proxy's word goes beside the peer and not in its place.
    behind = visit.header("x-real-ip")[:45]
    peer = unquote(visit.context.peer()).partition(":")[2] + (f" for={behind!r}" if behind else "")
    return f"token={visit.grant.name if visit.grant else '-'} peer={peer} call={visit.method}"
