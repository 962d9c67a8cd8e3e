import pytest
from PIL import ImageFont

from eigenloom.client.experiments.sheets import wrapped


@pytest.mark.parametrize("caption", ["1: shape 001_03 texture face_gender=female", "x" * 40])
def test_a_caption_is_whole_or_ends_with_an_ellipsis(caption):
    font = ImageFont.load_default(12)
    whole, cut = wrapped(caption, font, 92, 4), wrapped(caption, font, 92, 2)
    assert "".join(whole).replace(" ", "") == caption.replace(" ", "")
    assert len(cut) == 2
    assert cut[1].endswith("…")
    assert max(map(font.getlength, whole + cut)) <= 92
