import queue

import numpy as np
import pytest

from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.frames import Reference, to_pixels
from tests.pictures import assert_same_picture, psnr


class Live:
    """A bare Live stream."""

    def __init__(self, stub):
        self._requests = queue.Queue()
        self.call = stub.Live(iter(self._requests.get, None), timeout=60)

    def send(self, credit=0, rate=0, **canvas):
        canvases = [pb.CanvasRequest(**canvas)] if canvas else []
        request = pb.LiveRequest(credit=credit, canvases=canvases, link_bytes_per_second=rate)
        self._requests.put(request)

    def read(self):
        return next(self.call)

    def before_pong(self):
        """Return what comes before the server has read all that was sent."""
        self._requests.put(pb.LiveRequest(ping=True))
        return list(iter(self.read, pb.LiveReply(pong=True)))

    def end(self):
        self._requests.put(None)


@pytest.fixture
def live(stub):
    live = Live(stub)
    yield live
    live.end()
    live.call.cancel()


@pytest.fixture
def face(model):
    def face(sd):
        return (model.average + sd * np.array(model.deviations)).astype("<f4")

    return face


@pytest.fixture
def exact(stub, model, choice):
    def exact(weights):
        request = pb.RenderRequest(model=choice, weights=weights.astype("<f4").tobytes())
        return np.frombuffer(stub.Render(request).pictures[0], np.uint8).reshape(model.shape)

    return exact


@pytest.fixture
def blank(model):
    return Reference.blank(tuple(model.shape))


def whole(weights):
    return pb.Weights(values=weights.tobytes())


def test_nothing_is_sent_without_credit(live, choice):
    live.send(model=choice, id=1)
    assert live.before_pong() == []
    live.send(credit=1)
    assert live.read().frame.id == 1


def test_a_slow_reader_sees_the_newest_weights_next(live, choice, face, exact, blank):
    live.send(credit=1, model=choice, id=1, weights=whole(face(0)))
    held = blank.after(live.read().frame)
    for number in range(2, 201):
        live.send(id=number, weights=whole(face(number / 200)))
    assert live.before_pong() == []
    live.send(credit=50)
    frame = live.read().frame
    assert (frame.id, frame.exact) == (200, True)
    assert_same_picture(to_pixels(held.after(frame).levels)[0], exact(face(1)))
    assert live.before_pong() == []


def test_each_canvas_has_a_slot_of_its_own(live, choice):
    for canvas in (7, 8, 7):
        live.send(model=choice, canvas=canvas, id=canvas * 10)
    live.before_pong()
    live.send(credit=9)
    assert {live.read().frame.id for _ in range(2)} == {70, 80}


def test_one_changed_weight_leaves_the_others(live, choice, face, exact, blank):
    weights = face(0.5)
    live.send(model=choice, weights=whole(weights))
    weights[1] = face(-2)[1]
    live.send(credit=1, weights=pb.Weights(values=weights[1:2].tobytes(), indices=[1]))
    assert_same_picture(to_pixels(blank.after(live.read().frame).levels)[0], exact(weights))


def test_a_preview_says_that_it_is_not_exact(live, choice):
    live.send(credit=1, model=choice, want=pb.WANT_PREVIEW)
    frame = live.read().frame
    assert (frame.preview_head + frame.preview).startswith(b"\xff\xd8")
    assert not frame.exact


@pytest.mark.parametrize("has_picture", [False, True])
def test_one_sweep_frame_draws_the_whole_line(live, choice, face, exact, blank, has_picture):
    start, end, held = face(-1), face(1), blank
    line = pb.Line(start=whole(start), end=whole(end))
    if has_picture:
        live.send(credit=1, model=choice, weights=whole(start))
        held = held.after(live.read().frame)
    opening = {} if has_picture else {"model": choice}
    live.send(credit=2, **opening, line=line, position=0.5, want=pb.WANT_SWEEP)
    frame = live.read().frame
    held = held.after(frame)
    for position in (0, 0.3, 1):
        blend = to_pixels(held.blend(position - 0.5 - frame.sweep.offset))[0]
        assert psnr(blend, exact(start + position * (end - start))) > 38
    live.send(position=0.9)
    at_rest = to_pixels(held.after(live.read().frame).levels)[0]
    assert_same_picture(at_rest, exact(start + 0.9 * (end - start)))


def test_a_stretched_sweep_is_answered_frame_by_frame(live, choice, face):
    line = pb.Line(start=whole(face(-1)), end=whole(face(1)))
    live.send(1, model=choice, line=line, position=0, want=pb.WANT_SWEEP, tone=pb.TONE_STRETCH)
    assert live.read().frame.preview


def test_on_a_slow_link_a_newer_request_overtakes_an_exact_frame(live, choice, face):
    live.send(credit=1, rate=20_000, model=choice, id=1, weights=whole(face(1)))
    piece = live.read().piece
    assert (piece.first, piece.last) == (True, False)
    live.send(credit=9, id=2, want=pb.WANT_PREVIEW)
    assert live.read().frame.id == 2
    assert live.before_pong() == []


@pytest.mark.parametrize(
    ("mistake", "code"),
    [
        ({"weights": pb.Weights(values=bytes(4))}, "INVALID_ARGUMENT"),
        ({"weights": pb.Weights(values=b"\0\0\xc0\x7f", indices=[0])}, "INVALID_ARGUMENT"),
        ({"weights": pb.Weights(values=bytes(4), indices=[10**6])}, "INVALID_ARGUMENT"),
        ({"weights": pb.Weights(values=bytes(3), indices=[0])}, "INVALID_ARGUMENT"),
        ({"position": 0.5}, "INVALID_ARGUMENT"),
        ({"position": float("nan"), "line": pb.Line()}, "INVALID_ARGUMENT"),
        ({"want": pb.WANT_SWEEP}, "INVALID_ARGUMENT"),
        ({"canvas": 5}, "INVALID_ARGUMENT"),
        ({"model": pb.ModelChoice(name="no such model")}, "NOT_FOUND"),
    ],
)
def test_a_bad_request_fails_inside_the_stream_and_changes_nothing(
    live, choice, face, exact, blank, mistake, code
):
    live.send(model=choice, id=1, weights=whole(face(1)))
    live.send(id=2, **mistake)
    failure = live.read().failure
    assert (failure.id, failure.code) == (2, code)
    live.send(credit=1)
    assert_same_picture(to_pixels(blank.after(live.read().frame).levels)[0], exact(face(1)))


def test_the_stream_ends_when_the_client_has_had_its_answers(live, choice):
    live.send(credit=1, model=choice, id=4)
    live.end()
    assert [reply.frame.id for reply in live.call] == [4]
