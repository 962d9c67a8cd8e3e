"""Starting and stopping the server."""

import asyncio
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from threadpoolctl import threadpool_limits

from eigenloom.allocator import keep_freed_memory
from eigenloom.errors import InvalidInputError
from eigenloom.server.service import logs
from eigenloom.server.service.access.gate import Gate
from eigenloom.server.service.access.protection import Protection
from eigenloom.server.service.access.served_tokens import Tokens
from eigenloom.server.service.catalogue import Catalogue
from eigenloom.server.service.pools import Pools
from eigenloom.server.service.science_calls import ScienceCalls
from eigenloom.server.service.signals import requests_to_stop
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import add_FacesServicer_to_server
from eigenloom.wire import limits
from eigenloom.wire.addresses import Address

_TOKEN_POLL_SECONDS = 0.5
_MODEL_POLL_SECONDS = 1.0
_SERVICE = pb.DESCRIPTOR.services_by_name["Faces"].full_name
_OPTIONS = [
    *limits.GRPC_OPTIONS,
    ("grpc.so_reuseport", 0),  # or a second server would share the port, and say nothing
    ("grpc.http2.min_ping_interval_without_data_ms", limits.KEEPALIVE_MS // 2),
    # A connection with no call is not pinged, so one whose client vanished would stay for ever.
    ("grpc.max_connection_idle_ms", 300_000),
    ("grpc.server_handshake_timeout_ms", 20_000),
    # gRPC would cancel calls at random once 1,000 were waiting for the event loop.
    ("grpc.server.max_pending_requests", limits.OPEN_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", limits.OPEN_CALLS),
]


def serve(
    catalogue: Catalogue,
    address: Address,
    protection: Protection | None = None,
    *,
    metrics: Address | None = None,
    until_input_ends: bool = False,
) -> None:
    """Serve until a signal says to stop.

    With `until_input_ends`, the server also stops when its standard input closes, so it cannot
    outlive the program that started it.
    """
    _allow_many_sockets()
    keep_freed_memory()
    # The pools are the parallelism. BLAS's own threads would spin, and starve the event loop.
    with threadpool_limits(1, "blas"):
        asyncio.run(
            _serve(catalogue, address, protection or Protection(), metrics, until_input_ends)
        )


async def _serve(
    catalogue: Catalogue,
    address: Address,
    protection: Protection,
    metrics: Address | None,
    until_input_ends: bool,
) -> None:
    stops = requests_to_stop(until_input_ends)
    # Trying the address also chooses a free port, which the invitation needs.
    port = _free_port(address, "--listen")
    address = replace(address, port=port)
    pair = protection.key_and_chain() if protection.uses_tls(address) else None
    notes = [protection.welcome(address)]
    token_file = protection.token_file(address)
    gate = Gate(Tokens(token_file) if token_file else None)
    catalogue.on_withdrawn.append(gate.withdraw)
    if token_file:
        gate.on_start.append(logs.log_start)
        gate.on_end.append(logs.log_end)

    pools, checks = Pools(), health.aio.HealthServicer()
    server = grpc.aio.server(interceptors=[gate], options=_OPTIONS)
    add_FacesServicer_to_server(ScienceCalls(catalogue, pools), server)  # type: ignore[arg-type]
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    await checks.set(_SERVICE, health_pb2.HealthCheckResponse.SERVING)
    reflection.enable_server_reflection(
        [_SERVICE, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    if pair:
        server.add_secure_port(str(address), grpc.ssl_server_credentials([pair]))
    else:
        server.add_insecure_port(str(address))
    on_lag = None
    if metrics:
        from eigenloom.server.service.metrics import note_lag, serve_metrics

        _free_port(metrics, "--metrics")
        notes.append(f"Metrics are at http://{serve_metrics(metrics, gate, catalogue)}/metrics")
        on_lag = note_lag

    await server.start()
    catalogue.prepare_thumbnails()
    following = asyncio.gather(_follow_models(catalogue), _follow_tokens(gate, on_lag))
    grace = 0.0
    try:
        print(f"Serving {catalogue} on {address}", *filter(None, notes), sep="\n", flush=True)
        grace = await stops.get()
    finally:
        await checks.enter_graceful_shutdown()
        await _drain(server, gate, grace, stops)
        following.cancel()
        await asyncio.gather(following, return_exceptions=True)
        pools.close()
        catalogue.close()


async def _drain(
    server: grpc.aio.Server, gate: Gate, grace: float, stops: "asyncio.Queue[float]"
) -> None:
    """Take no more calls, end the streams, and let the rest finish, unless told again to stop."""
    stopping = asyncio.ensure_future(server.stop(grace))
    impatient = asyncio.ensure_future(stops.get())
    await asyncio.sleep(0.02)  # for those who watch its health to hear NOT_SERVING
    gate.drain()
    await asyncio.wait([stopping, impatient], return_when=asyncio.FIRST_COMPLETED)
    impatient.cancel()
    await server.stop(None)


async def _follow_models(catalogue: Catalogue) -> None:
    while True:
        await asyncio.sleep(_MODEL_POLL_SECONDS)
        await catalogue.refresh()


async def _follow_tokens(gate: Gate, on_lag: Callable[[float], None] | None) -> None:
    while on_lag or gate.demands_tokens:
        due = time.monotonic() + _TOKEN_POLL_SECONDS
        await asyncio.sleep(_TOKEN_POLL_SECONDS)
        if on_lag:
            on_lag(max(time.monotonic() - due, 0))
        gate.check_tokens()


def _allow_many_sockets() -> None:
    """The usual soft limit of 1,024 descriptors, or 256 on macOS, is fewer than a server needs."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 10_240 if hard == resource.RLIM_INFINITY else hard
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _free_port(address: Address, option: str) -> int:
    """Try the address first, because gRPC does not say why it cannot listen."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        with socket.create_server((address.host, address.port), family=family) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InvalidInputError(
            f"Cannot listen on {address}: {cause}. Choose another with {option} HOST:PORT."
        ) from error
