"""The plain peer: one product and one JPEG for each input event; one unary call for each face."""

import multiprocessing
import queue
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import numpy as np
import simplejpeg
from threadpoolctl import threadpool_limits

from eigenloom.server.space.model_file import load_model
from eigenloom.v1.faces_pb2 import RenderReply, RenderRequest
from eigenloom.wire.invitations import OWN_NAME
from scripts.bench.transport import certificate

_SERVER = RenderRequest.FromString, RenderReply.SerializeToString
_CLIENT = RenderRequest.SerializeToString, RenderReply.FromString


class PlainServer:
    def __init__(self, path, blas_threads=1):
        context = multiprocessing.get_context("spawn")
        mine, theirs = context.Pipe()
        self.process = context.Process(
            target=_serve, args=(path, blas_threads, theirs), daemon=True
        )
        self.process.start()
        self.address = mine.recv()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.join()


class PlainClient:
    def __init__(self, address, shape):
        options = [("grpc.enable_http_proxy", 0)]
        if own := certificate():
            options.append(("grpc.ssl_target_name_override", OWN_NAME))
            root = grpc.ssl_channel_credentials(own.chain.read_bytes())
            self._channel = grpc.secure_channel(address, root, options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._face = self._channel.unary_unary("/Plain/Face", *_CLIENT)
        self._shape = shape
        self._requests = queue.Queue()
        self._sent = queue.Queue()
        self.lags = []  # from each `show` to its decoded picture
        frames = self._channel.stream_stream("/Plain/Live", *_CLIENT)(
            iter(self._requests.get, None)
        )
        self._reader = threading.Thread(target=self._read, args=(frames,))
        self._reader.start()

    def face(self, weights):
        reply = self._face(RenderRequest(weights=weights.tobytes()))
        return np.frombuffer(reply.pictures[0], np.uint8).reshape(self._shape)

    def show(self, weights):
        self._sent.put(time.perf_counter())
        self._requests.put(RenderRequest(weights=weights.tobytes()))

    def wait(self):
        self._sent.join()

    def _read(self, frames):
        for frame in frames:
            simplejpeg.decode_jpeg(frame.pictures[0], "RGB" if len(self._shape) == 3 else "GRAY")
            self.lags.append(time.perf_counter() - self._sent.get())
            self._sent.task_done()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._requests.put(None)
        self._reader.join()
        self._channel.close()


def _serve(path, blas_threads, pipe):
    threadpool_limits(blas_threads)
    space = load_model(path).space
    mean, eigenvectors = np.array(space.origin), np.array(space.eigenvectors)
    colours = ("RGB", "420") if len(space.shape) == 3 else ("GRAY", "Gray")

    def synthesize(request):
        face = mean + np.frombuffer(request.weights, np.float32) @ eigenvectors
        return np.rint(face).clip(0, 255).astype(np.uint8).reshape(*space.shape[:2], -1)

    def face(request, _):
        return RenderReply(pictures=[synthesize(request).tobytes()])

    def live(requests, _):
        for request in requests:
            yield RenderReply(pictures=[simplejpeg.encode_jpeg(synthesize(request), 80, *colours)])

    calls = {
        "Face": grpc.unary_unary_rpc_method_handler(face, *_SERVER),
        "Live": grpc.stream_stream_rpc_method_handler(live, *_SERVER),
    }
    server = grpc.server(
        ThreadPoolExecutor(8), [grpc.method_handlers_generic_handler("Plain", calls)]
    )
    if own := certificate():
        port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([own.pair()]))
    else:
        port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    pipe.send(f"127.0.0.1:{port}")
    server.wait_for_termination()
