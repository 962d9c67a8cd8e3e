"""Running a live session over a gRPC stream."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from functools import partial

from eigenloom.errors import LimitError
from eigenloom.server.service.live.session import Session
from eigenloom.server.service.pools import Pools
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits

# Other streams wait while a request is taken in, so a long one is taken a little at a time.
_CHANGES_A_TURN = 16


async def run_session(
    session: Session,
    requests: AsyncIterator[pb.LiveRequest],
    send: Callable[[pb.LiveReply], Awaitable[None]],
    pools: Pools,
) -> None:
    """Answer until the client has stopped asking, and has had all that its credit allows."""
    loop = asyncio.get_running_loop()
    changed = asyncio.Event()

    async def read() -> None:
        try:
            async for request in requests:
                if len(request.canvases) <= _CHANGES_A_TURN:
                    session.receive(request, loop.time())
                else:
                    for part in _in_turns(request):
                        session.receive(part, loop.time())
                        await asyncio.sleep(0)
                changed.set()
        finally:
            changed.set()

    async def paint() -> bool:
        """Fill an order, if one is waiting. As a function, it keeps no picture while idle."""
        job = session.next_order()
        if job is None:
            return False
        canvas, order = job
        space = canvas.painter.model.space
        frame, painter = await pools.frame(space, partial(canvas.painter.paint, order))
        if reply := session.deliver(canvas, order, frame, painter, loop.time()):
            await send(reply)
        return True

    reader = loop.create_task(read())
    try:
        while True:
            changed.clear()
            if reply := session.next_reply(loop.time()):
                await send(reply)
            elif await paint():
                continue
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
        # A cancelled call's traceback holds the session until Python next looks for cycles.
        session.close()


def _in_turns(request: pb.LiveRequest) -> Iterator[pb.LiveRequest]:
    changes = request.canvases
    if len(changes) > limits.LIVE_REQUEST_CHANGES:
        raise LimitError(
            f"One request may hold {limits.LIVE_REQUEST_CHANGES} changes, not {len(changes)}."
        )
    for first in range(0, len(changes), _CHANGES_A_TURN):
        yield pb.LiveRequest(canvases=changes[first : first + _CHANGES_A_TURN])
    request.ClearField("canvases")
    yield request
