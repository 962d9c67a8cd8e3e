import numpy as np
import pytest
from PIL import Image

from eigenloom.server.photos import review


@pytest.mark.parametrize("shape", [(45, 31), (45, 31, 3), (9, 13), (1, 1, 3)])
@pytest.mark.parametrize("part", [(0, 0, 1, 1), (0.2, 0.31, 0.83, 0.9)])
def test_faces_shrunk_in_batches_are_as_pillow_shrinks_each(monkeypatch, shape, part):
    monkeypatch.setattr(review, "_BATCH_VALUES", 3 * int(np.prod(shape)))
    faces = np.random.default_rng(0).integers(0, 256, (7, *shape), np.uint8)
    box = tuple(np.multiply(part, (shape[1], shape[0]) * 2))
    each = [Image.fromarray(face).resize((16, 20), Image.Resampling.BOX, box) for face in faces]
    expected = [np.asarray(small.convert("L")) for small in each]
    assert np.array_equal(review._miniatures(faces, part), expected)
