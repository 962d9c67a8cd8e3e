"""Driving the server's side of a live stream with no client."""


def replies_of(session, now):
    """Yield all that a session has to send at one moment."""
    while True:
        if reply := session.next_reply(now):
            yield reply
        elif job := session.next_order():
            canvas, order = job
            if reply := session.deliver(canvas, order, *canvas.painter.paint(order), now):
                yield reply
        else:
            return
