"""The server's log: one line for each call, saying who did what."""

import atexit
import logging
from logging.handlers import QueueHandler, QueueListener
from queue import SimpleQueue
from urllib.parse import unquote

import grpc

from eigenloom.errors import without_tokens
from eigenloom.server.service.access.visits import Visit

_log = logging.getLogger(__name__)


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return without_tokens(super().format(record))


def log_to_stderr() -> None:
    """Write on another thread: a Windows console takes nothing while text in it is selected."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    lines: SimpleQueue[logging.LogRecord] = SimpleQueue()
    writer = QueueListener(lines, handler)
    writer.start()
    atexit.register(writer.stop)
    logging.getLogger().addHandler(QueueHandler(lines))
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
