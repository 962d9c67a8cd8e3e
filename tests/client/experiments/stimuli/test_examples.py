import runpy
from pathlib import Path

import numpy as np
import pytest

from eigenloom.client.experiments.stimuli import verify_set

EXAMPLES = Path(__file__).parents[4] / "scripts" / "examples"


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("morph_continuum", 11),
        ("anti_faces", 15),
        ("trait_axis", 6),
        ("eigenvector_steps", 12),
        ("group_averages", 2),
        ("eigenvector_ranges", 4),
        ("random_faces", 20),
        ("table_of_weights", 8),
    ],
)
def test_each_example_makes_a_sound_set(
    labelled_address, model, name, count, monkeypatch, tmp_path
):
    monkeypatch.setenv("EIGENLOOM_SERVER", labelled_address)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(EXAMPLES / f"{name}.py"))
    assert len(list(tmp_path.glob(f"{name}/images/*.png"))) == count
    assert not verify_set(model, name).differences


def test_the_psychopy_example_gives_textures_from_minus_one_to_one_bottom_row_first():
    as_texture = runpy.run_path(str(EXAMPLES / "psychopy_faces.py"))["as_texture"]
    white_at_top_left = np.array([[255, 0], [0, 0]], np.uint8)
    assert as_texture(white_at_top_left).tolist() == [[-1, -1], [1, -1]]
    colour = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
    assert as_texture(colour).getpixel((1, 0)) == (3, 4, 5)  # PsychoPy turns a Pillow image itself
