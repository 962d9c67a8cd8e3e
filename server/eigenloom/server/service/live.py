"""Running a live session over a gRPC stream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial

from eigenloom.server.service.session import Session
from eigenloom.server.service.workers import Workers
from eigenloom.v1 import faces_pb2 as pb


async def run_session(
    session: Session,
    requests: AsyncIterator[pb.LiveRequest],
    send: Callable[[pb.LiveReply], Awaitable[None]],
    workers: Workers,
) -> None:
    """Answer until the client has stopped asking, and has had all that its credit allows."""
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()

    async def read() -> None:
        try:
            async for request in requests:
                session.receive(request, loop.time())
                changed.set()
        finally:
            changed.set()

    reader = loop.create_task(read())
    try:
        while True:
            changed.clear()
            if reply := session.next_reply(loop.time()):
                await send(reply)
            elif job := session.next_order():
                canvas, order = job
                space = canvas.painter.model.space
                frame, painter = await workers.frame(space, partial(canvas.painter.paint, order))
                if reply := session.deliver(canvas, order, frame, painter, loop.time()):
                    await send(reply)
            elif (due := session.next_piece_at) is not None:
                timer = loop.call_at(due, changed.set)
                await changed.wait()
                timer.cancel()
            elif reader.done():
                return reader.result()
            else:
                await changed.wait()
    finally:
        reader.cancel()
