"""A live session under requests that no well-behaved client would send."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.server.service.live.session import Session
from eigenloom.server.service.live.slopes import Slopes
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.frames import Reference, to_pixels
from tests.pictures import assert_same_picture, true_picture
from tests.sessions import replies_of

weights = st.lists(st.tuples(st.integers(0, 30), st.floats(width=32)), max_size=3).map(
    lambda pairs: pb.Weights(
        indices=[index for index, _ in pairs],
        values=np.array([value for _, value in pairs], "<f4").tobytes(),
    )
)
changes = st.builds(
    pb.CanvasRequest,
    canvas=st.integers(0, 1),
    model=st.none() | st.just(pb.ModelChoice()),
    tone=st.sampled_from([0, 0, 1, 2]),
    line=st.none() | st.builds(pb.Line, start=weights, end=weights),
    weights=st.none() | weights,
    position=st.none() | st.floats(-2, 2) | st.floats(),
    want=st.integers(0, 3),
    close=st.sampled_from([False] * 5 + [True]),
)
requests = st.builds(
    pb.LiveRequest,
    credit=st.integers(0, 3),
    canvases=st.lists(changes, max_size=3),
    link_bytes_per_second=st.sampled_from([0, 1, 2**32 - 1]),
)


@given(st.lists(requests, max_size=12))
def test_any_requests_stay_within_credit_and_leave_the_stream_usable(models, sent):
    model = models["colour"]
    session, credit = Session(lambda _: model, Slopes()), 0
    for now, request in enumerate(sent):
        session.receive(request, now)
        kinds = [reply.WhichOneof("kind") for reply in replies_of(session, now)]
        credit += request.credit - kinds.count("frame") - kinds.count("piece")
        assert credit >= 0
    face = pb.Weights(values=model.profiles[0].tobytes())
    last = pb.CanvasRequest(id=7, model=pb.ModelChoice(), weights=face)
    session.receive(pb.LiveRequest(credit=99, canvases=[last], link_bytes_per_second=10**9), 99)
    (frame,) = [reply.frame for reply in replies_of(session, 99) if reply.frame.id == 7]
    levels = Reference.blank(model.space.shape).after(frame).levels
    assert_same_picture(to_pixels(levels)[0], true_picture(model, model.profiles[0]))
