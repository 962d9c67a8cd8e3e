import numpy as np
import pytest
from PIL import Image

from eigenloom.server.service.rendering import RenderJob
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.v1 import faces_pb2 as pb
from tests.pictures import psnr


@pytest.mark.parametrize("height", [20, 40, 64, 65, 100, 128, 129])
@pytest.mark.parametrize("name", ["orl", "paper", "colour", "shape"])
def test_a_small_picture_is_the_whole_one_shrunk(models, shape_model, name, height):
    model = shape_model if name == "shape" else models[name]
    weights = model.profiles[:3]
    reply = RenderJob(model.space, weights, False, pb.ENCODING_RAW, height).reply()
    for data, whole in zip(reply.pictures, model.space.render(weights)[0], strict=True):
        rows = min(height, len(whole))
        size = round(whole.shape[1] * rows / len(whole)), rows
        expected = np.asarray(Image.fromarray(whole).resize(size, Image.Resampling.HAMMING))
        assert tuple(reply.shape) == expected.shape
        assert psnr(np.frombuffer(data, np.uint8).reshape(expected.shape), expected) > 34


def test_any_number_of_heights_share_two_miniatures():
    space = FaceSpace((300, 2), np.zeros(600, np.float32), np.eye(3, 600, dtype=np.float32), 1)
    spaces = {space.miniature(height) for height in range(1, 400)}
    assert sorted(each.shape[0] for each in spaces) == [64, 128, 300]
