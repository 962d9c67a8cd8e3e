import numpy as np
import pytest
from PIL import Image

from eigenloom.server.photos.alignment.eyes import find_eyes
from eigenloom.server.photos.files.decoding import UnusableError
from tests.server.photos import scenes


def sample(paths, count):
    return np.random.default_rng(0).choice(sorted(paths), count, replace=False)


def test_pupils_lie_within_two_percent_of_londons_templates(london):
    pairs = map(scenes.as_taken, sample(london, 10))
    assert np.mean([scenes.eye_error(find_eyes(file)[1], pupils) for file, pupils in pairs]) < 0.02


@pytest.mark.parametrize("degrees", [20, -20, 90, 180])
def test_pupils_are_found_in_a_turned_head(london, degrees):
    photograph, pupils = scenes.tilted(london[degrees % 97], degrees)
    assert scenes.eye_error(find_eyes(photograph)[1], pupils) < 0.05


def test_pupils_are_found_in_a_small_head_in_a_large_frame(london):
    photograph, pupils = scenes.far_away(london[36])
    assert scenes.eye_error(find_eyes(photograph)[1], pupils) < 0.05


@pytest.mark.parametrize("pattern", ["orl/s*/*.pgm", "yale/Original/*light.pgm", "yale/Cropped/*"])
def test_eyes_are_found_in_small_and_harshly_lit_faces(data, pattern):
    for path in sample(data.glob(pattern), 6):
        mesh, (left, right), picture = find_eyes(path.read_bytes())
        across, down = right - left
        assert mesh.points.shape == (468, 2)
        assert 0.12 < across / picture.size[0] < 0.55
        assert abs(down) < across / 4


def beside(portrait, scale):
    frame = Image.new("RGB", (600, 380), "silver")
    frame.paste(portrait)
    frame.paste(portrait.resize((int(300 * scale), int(380 * scale))), (300, 0))
    return np.asarray(frame)


def test_two_faces_of_like_size_are_refused(portrait):
    with pytest.raises(UnusableError, match="2 faces of like size"):
        find_eyes(beside(portrait, 0.8))


def test_a_bystander_is_passed_over(portrait):
    alone = find_eyes(np.asarray(portrait))[1]
    assert scenes.eye_error(find_eyes(beside(portrait, 0.45))[1], alone) < 0.02


def test_a_pattern_is_no_face(data):
    with pytest.raises(UnusableError, match="no face"):
        find_eyes((data / "formats/pngsuite/basn0g01.png").read_bytes())
