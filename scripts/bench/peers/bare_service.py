"""The floor of any call: gRPC carrying so many bytes each way, with no work at either end."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import grpc

from scripts.bench.floors import best_s

_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
_PIECE = 1 << 19  # a long answer is quickest in pieces


class BareService:
    """A server in a process of its own, and a channel to it."""

    def __init__(self):
        context = multiprocessing.get_context("spawn")
        mine, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        self.address = mine.recv()
        self._channel = grpc.insecure_channel(self.address, _OPTIONS)

    def trip_s(self, up=0, down=0):
        """The least time for one call."""
        request = int(down).to_bytes(8, "little") + bytes(up)
        if down <= _PIECE:
            call = self._channel.unary_unary("/Bare/Once")
            return best_s(lambda: call(request), 30)
        call = self._channel.unary_stream("/Bare/Pieces")
        return best_s(lambda: sum(map(len, call(request))))

    def connecting_s(self):
        """The least time to open a channel, make one call and close it."""

        def visit():
            options = [*_OPTIONS, ("grpc.use_local_subchannel_pool", 1)]
            with grpc.insecure_channel(self.address, options) as channel:
                channel.unary_unary("/Bare/Once")(bytes(8))

        return best_s(visit, 20)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._channel.close()
        self._process.kill()
        self._process.join()


def _serve(pipe):
    piece = bytes(_PIECE)

    def once(request, _):
        return piece[: int.from_bytes(request[:8], "little")]

    def pieces(request, _):
        for left in range(int.from_bytes(request[:8], "little"), 0, -_PIECE):
            yield piece[:left]

    calls = {
        "Once": grpc.unary_unary_rpc_method_handler(once),
        "Pieces": grpc.unary_stream_rpc_method_handler(pieces),
    }
    handlers = [grpc.method_handlers_generic_handler("Bare", calls)]
    server = grpc.server(ThreadPoolExecutor(1), handlers, options=_OPTIONS)
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    pipe.send(f"127.0.0.1:{port}")
    server.wait_for_termination()
