"""The least that a client can do over gRPC with TLS: connect, and make one call."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits

from eigenloom.wire.invitations import OWN_NAME

_OPTIONS = [
    ("grpc.ssl_target_name_override", OWN_NAME),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_http_proxy", 0),
]


class BareTls:
    def __init__(self, path, certificate):
        key, self._chain = certificate.pair()
        context = multiprocessing.get_context("spawn")
        mine, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(path, key, self._chain, theirs))
        self._process.start()
        self._address = mine.recv()

    def visit(self, weights=None):
        """Ask on a new connection for the product of (n, rank) float32 weights, or for nothing."""
        credentials = grpc.ssl_channel_credentials(self._chain)
        with grpc.secure_channel(self._address, credentials, _OPTIONS) as channel:
            channel.unary_unary("/Bare/Faces")(b"" if weights is None else weights.tobytes())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()


def _serve(path, key, chain, pipe):
    threadpool_limits(1)
    eigenvectors = load_file(path)["eigenvectors"]

    def faces(request, _):
        weights = np.frombuffer(request, np.float32).reshape(-1, len(eigenvectors))
        return (weights @ eigenvectors).astype(np.uint8).tobytes()

    calls = {"Faces": grpc.unary_unary_rpc_method_handler(faces)}
    server = grpc.server(
        ThreadPoolExecutor(2), [grpc.method_handlers_generic_handler("Bare", calls)]
    )
    port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([(key, chain)]))
    server.start()
    pipe.send(f"127.0.0.1:{port}")
    server.wait_for_termination()
