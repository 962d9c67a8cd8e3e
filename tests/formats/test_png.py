import io

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import Image

from eigenloom.formats import png


@given(arrays(np.uint8, st.sampled_from([(1, 1), (5, 3), (1, 4, 3), (6, 1, 3), (7, 5, 3)])))
def test_pillow_reads_back_every_png_exactly(image):
    file = png.encode(image)
    Image.open(io.BytesIO(file)).verify()
    assert np.array_equal(Image.open(io.BytesIO(file)), image)
