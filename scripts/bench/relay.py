"""A TCP relay on loopback that counts bytes, and can be distant and narrow."""

import asyncio
import multiprocessing
import selectors
import time
from contextlib import suppress

_PACKET = 1448


class Relay:
    """Listens at `address` and forwards to `target`: HOST:PORT on loopback, or a socket's path.

    A narrow link queues all that it is given, as a real one with a deep buffer does.
    """

    def __init__(self, target, round_trip=0.0, bits_per_second=None):
        context = multiprocessing.get_context("spawn")
        self._counts = context.RawArray("q", 2)
        mine, theirs = context.Pipe()
        link = round_trip / 2, bits_per_second
        self._process = context.Process(
            target=_run, args=(target, link, self._counts, theirs), daemon=True
        )
        self._process.start()
        self.port = mine.recv()
        self.address = f"127.0.0.1:{self.port}"

    def take(self):
        """Return the bytes that went up and down since the last call."""
        counts = tuple(self._counts)
        self._counts[:] = 0, 0
        return counts

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.join()


def _run(target, link, counts, pipe):
    async def join(reader, writer):
        if target.startswith("/"):
            far_reader, far_writer = await asyncio.open_unix_connection(target)
        else:
            far_reader, far_writer = await asyncio.open_connection(*target.split(":"))
        await asyncio.gather(
            _carry(reader, far_writer, link, counts, 0), _carry(far_reader, writer, link, counts, 1)
        )

    async def listen():
        server = await asyncio.start_server(join, "127.0.0.1", 0)
        pipe.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    # epoll rounds every wait up to a millisecond, and select does not.
    asyncio.SelectorEventLoop(selectors.SelectSelector()).run_until_complete(listen())


async def _carry(reader, writer, link, counts, direction):
    delay, rate = link
    flying = asyncio.Queue()

    async def deliver():
        with suppress(ConnectionError):
            while packet := await flying.get():
                if (wait := packet[0] - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                writer.write(packet[1])
                await writer.drain()
        writer.close()

    delivering, free_at = asyncio.create_task(deliver()), 0.0
    with suppress(ConnectionError):
        while data := await reader.read(_PACKET if rate else 1 << 20):
            counts[direction] += len(data)
            free_at = max(free_at, time.monotonic()) + (8 * len(data) / rate if rate else 0)
            flying.put_nowait((free_at + delay, data))
    flying.put_nowait(None)
    await delivering
