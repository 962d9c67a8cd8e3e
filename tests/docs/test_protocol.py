import io
import shlex
import shutil

import numpy as np
from google.protobuf import json_format
from PIL import Image

from eigenloom.client.channel import open_channel
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import save_model
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.invitations import Invitation
from tests.manual import run_shell, snippets
from tests.pictures import assert_same_picture, true_picture
from tests.servers import ServerProcess

GRPCURL, _ = snippets("docs/protocol.md", "sh")


def test_the_request_on_the_page_gives_a_png_of_the_weights_1_and_0(orl_faces, tmp_path):
    model = fit_model(orl_faces[:3], list("abc"), preparation={})
    save_model(model, tmp_path / "two.safetensors")
    request = json_format.Parse(shlex.split(GRPCURL)[3], pb.RenderRequest())
    with ServerProcess(tmp_path) as process:
        channel, stub = open_channel(Invitation.parse(process.address))
        with channel:
            reply = stub.Render(request)
        if shutil.which("grpcurl"):
            printed = run_shell(GRPCURL.replace("127.0.0.1:50051", process.address))
            assert json_format.Parse(printed, pb.RenderReply()) == reply
    picture = np.asarray(Image.open(io.BytesIO(reply.pictures[0])))
    assert_same_picture(picture, true_picture(model, np.array([1.0, 0])))
