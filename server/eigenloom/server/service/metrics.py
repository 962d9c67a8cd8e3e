"""Prometheus metrics. They name no token and no model, because they are served to anyone."""

import grpc
from prometheus_client import Counter, Gauge, Histogram, start_http_server

from eigenloom.server.service.access.gate import Gate
from eigenloom.server.service.access.visits import Visit
from eigenloom.server.service.catalogue import Catalogue
from eigenloom.wire.addresses import Address

_BUCKETS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30)

_calls = Counter("eigenloom_calls", "Calls that have ended.", ["method", "code"])
_seconds = Histogram(
    "eigenloom_call_seconds", "How long calls took, streams apart.", ["method"], buckets=_BUCKETS
)
_streams = Gauge("eigenloom_streams", "Streams that are open.")
_models = Gauge("eigenloom_models", "Models that are served.")
_lag = Histogram("eigenloom_lag_seconds", "How late the server's timers run.", buckets=_BUCKETS)


def serve_metrics(address: Address, gate: Gate, catalogue: Catalogue) -> Address:
    """Serve /metrics on a thread, and return where."""
    _streams.set_function(lambda: sum(visit.endless for visit in gate.visits))
    _models.set_function(lambda: len(catalogue))
    gate.on_end.append(_count)
    server, _ = start_http_server(address.port, address.host)
    return Address(address.host, server.server_port)


def note_lag(seconds: float) -> None:
    """A timer waits its turn as a frame does, so this shows load at no cost to frames."""
    _lag.observe(seconds)


def _count(visit: Visit, code: grpc.StatusCode, seconds: float) -> None:
    _calls.labels(visit.method, code.name).inc()
    if not visit.endless:
        _seconds.labels(visit.method).observe(seconds)
