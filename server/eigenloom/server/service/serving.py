"""Starting and stopping the server."""

import asyncio
import signal
import socket
import sys
import threading
from dataclasses import replace

import grpc
from threadpoolctl import threadpool_limits

from eigenloom.errors import InvalidInputError
from eigenloom.server.service.catalogue import Catalogue
from eigenloom.server.service.science_calls import ScienceCalls
from eigenloom.server.service.workers import Workers
from eigenloom.v1.faces_pb2_grpc import add_FacesServicer_to_server
from eigenloom.wire import limits
from eigenloom.wire.addresses import Address

_GRACE_SECONDS = 0.5
_OPTIONS = [
    *limits.GRPC_OPTIONS,
    ("grpc.so_reuseport", 0),  # or a second server would share the port, and say nothing
    ("grpc.http2.min_ping_interval_without_data_ms", limits.KEEPALIVE_MS // 2),
]


def serve(
    catalogue: Catalogue,
    address: Address,
    *,
    until_input_ends: bool = False,
) -> None:
    """Serve until a signal says to stop.

    With `until_input_ends`, the server also stops when its standard input closes, so it cannot
    outlive the program that started it.
    """
    # The workers are the parallelism. BLAS's own threads would spin, and starve the event loop.
    with threadpool_limits(1, "blas"):
        asyncio.run(_serve(catalogue, address, until_input_ends))


async def _serve(
    catalogue: Catalogue,
    address: Address,
    until_input_ends: bool,
) -> None:
    loop = asyncio.get_running_loop()
    stopping = asyncio.Event()

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(stopping.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    if until_input_ends:
        unbuffered = open(sys.stdin.fileno(), "rb", 0, closefd=False)  # noqa: SIM115
        threading.Thread(target=lambda: stop(unbuffered.read()), daemon=True).start()

    workers = Workers()
    server = grpc.aio.server(options=_OPTIONS)
    add_FacesServicer_to_server(ScienceCalls(catalogue, workers), server)  # type: ignore[arg-type]
    _check_free(address)
    port = server.add_insecure_port(str(address))
    await server.start()
    try:
        print(f"Serving {', '.join(catalogue.names)} on {replace(address, port=port)}", flush=True)
        await stopping.wait()
    finally:
        await server.stop(_GRACE_SECONDS)
        workers.close()


def _check_free(address: Address) -> None:
    """Try the address first, because gRPC does not say why it cannot listen."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        socket.create_server((address.host, address.port), family=family).close()
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0].lower()
        raise InvalidInputError(
            f"Cannot listen on {address}: {cause}. Choose another with --listen HOST:PORT."
        ) from error
