"""The parsers, each with some good inputs. Given anything else, one may only raise our errors."""

import json
import struct

import numpy as np

from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream_state import StreamState
from eigenloom.server.photos.alignment.landmarks import pupils_of, read_landmarks
from eigenloom.server.photos.alignment.preparation import Preparation
from eigenloom.server.service.access.tokens import Grant, TokenFile
from eigenloom.server.service.live.session import Session
from eigenloom.server.service.live.slopes import Slopes
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import load_model, save_model
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import pictures
from eigenloom.wire.invitations import Invitation
from tests.sessions import replies_of


def _model():
    faces = np.random.default_rng(0).integers(0, 256, (4, 11, 9, 3), np.uint8)
    preparation = Preparation(align="none", size=(9, 11), colour=True).to_json()
    return fit_model(faces, list("abcd"), preparation=preparation)


def _requests(model):
    start, end = (pb.Weights(values=row.tobytes()) for row in model.profiles[:2])
    line = pb.Line(start=start, end=end)
    for want in (pb.WANT_EXACT, pb.WANT_PREVIEW, pb.WANT_SWEEP):
        opening = pb.CanvasRequest(canvas=1, id=1, model={}, line=line, position=0.5, want=want)
        moves = [pb.CanvasRequest(canvas=1, id=2, position=0.9)]
        yield pb.LiveRequest(credit=9, canvases=[opening, *moves * (want == pb.WANT_EXACT)])


def _replies(model, request):
    session = Session(lambda _: model, Slopes())
    session.receive(request, 0)
    return list(replies_of(session, 0))


def requests(_):
    model = _model()

    def parse(data):
        _replies(model, pb.LiveRequest.FromString(data))

    return parse, [request.SerializeToString() for request in _requests(model)]


def frames(_):
    model = _model()

    def parse(data):
        stream = StreamState()
        canvas = CanvasState(pb.ModelChoice(), model.space.shape, model.average, "natural")
        stream.open(canvas)
        for now in (0, 1):  # the second time, it meets the reference that it left
            stream.next_request(now)
            if arrival := stream.receive(pb.LiveReply.FromString(data), len(data), now + 0.5):
                arrival.accept(arrival.decode())
                assert canvas.view is None or canvas.view.look()[0].shape == model.space.shape

    replies = (reply for request in _requests(model) for reply in _replies(model, request))
    return parse, [reply.SerializeToString() for reply in replies]


def rendered(_):
    picture = np.random.default_rng(0).integers(0, 256, (11, 9, 3), np.uint8)
    encodings = pb.ENCODING_RAW, pb.ENCODING_RESIDUAL, pb.ENCODING_JPEG

    def parse(data):
        assert pictures.decode(data[1:], sum(data[:1]), picture.shape).shape == picture.shape

    return parse, [bytes([code]) + pictures.encode(picture, code) for code in encodings]


def landmarks(_):
    points = "".join(f"{n * 7 % 50} {n}.5\n" for n in range(68))
    files = "3\n1 2\n3 4\n5 6\n1\n0\n2\n0 1\n", f"version: 1\nn_points: 68\n{{\n{points}}}\n"
    return lambda data: pupils_of(read_landmarks(data)), [text.encode() for text in files]


def invitations(_):
    def parse(data):
        invitation = Invitation.parse(data.decode(errors="replace"))
        assert "elt_" not in str(invitation)
        again = invitation.line() if invitation.token else str(invitation.address)
        assert Invitation.parse(again) == invitation

    start = f"eigenloom://elt_{'5a' * 20}@"
    lines = f"{start}a.example:1/{'c3' * 32}", f"{start}[::1]:2/plain", "[fe80::1%a]:3", "é:4"
    return parse, [line.encode() for line in lines]


def tokens(folder):
    path = folder / "tokens.json"
    with TokenFile.editing(path) as file:
        file.add(Grant("a", ("b", "c")))

    def parse(data):
        path.write_bytes(data)
        for grant in TokenFile.read(path).grants.values():
            hash(grant)

    return parse, [path.read_bytes()]


def metadata(folder):
    """The input is a model file's facts. One that loads must also describe itself and draw."""
    path = folder / "model.safetensors"
    save_model(_model(), path)
    content = path.read_bytes()
    start = 8 + struct.unpack("<Q", content[:8])[0]
    header = json.loads(content[8:start])

    def parse(data):
        facts = {"__metadata__": {"eigenloom": data.decode(errors="replace")}}
        text = json.dumps(header | facts).encode()
        text += b" " * (-len(text) % 8)
        path.unlink()
        path.write_bytes(struct.pack("<Q", len(text)) + text + content[start:])
        model = load_model(path)
        pb.ModelDescription(
            method=model.method, shape=model.space.shape, faces=model.faces, credit=model.credit
        )
        model.space.render(model.profiles[:1])
        Preparation.from_json(model.preparation)

    return parse, [header["__metadata__"]["eigenloom"].encode()]


TARGETS = {
    target.__name__: target
    for target in (requests, frames, rendered, landmarks, invitations, tokens, metadata)
}
