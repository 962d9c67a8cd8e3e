import runpy
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eigenloom.client import connect
from eigenloom.client.commands import main
from eigenloom.client.experiments import stimuli
from eigenloom.server.space.model_file import save_model
from tests.pictures import assert_same_picture
from tests.servers import ServerProcess


@pytest.fixture(scope="module")
def shaped(shape_model, tmp_path_factory):
    """A server of four London faces, with three eigenvectors of shape and three of texture."""
    folder = tmp_path_factory.mktemp("shaped")
    save_model(shape_model, folder / "shaped.safetensors")
    with (
        ServerProcess(folder / "shaped.safetensors") as process,
        connect(process.address) as server,
    ):
        yield server


def test_a_morph_of_one_part_ends_at_a_mix_of_the_two_faces(shaped, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENLOOM_SERVER", shaped.address)
    monkeypatch.chdir(tmp_path)
    model = shaped.model()
    first, second = model.profiles([1, 2])
    expected = model.render([*second[:3], *first[3:]])
    lines = [
        "continuum 1 2 --only shape",
        "continuum 2 1 --only texture",
        "mix --shape 2 --texture 1",
    ]
    for number, line in enumerate(lines):
        assert main(["stimuli", *line.split(), "-o", str(number)]) == 0
        assert_same_picture(
            np.asarray(Image.open(max(Path().glob(f"{number}/images/*")))), expected
        )
        assert not stimuli.verify_set(model, str(number)).differences


def test_the_oval_shows_a_shape_models_face_and_none_of_its_backdrop(shaped, tmp_path):
    model = shaped.model()
    stimuli.write_set(model, stimuli.table(model, model.average), tmp_path, stimuli.Finish("oval"))
    inside = np.asarray(Image.open(tmp_path / "mask.png")) == 255
    colours = model.render(model.average)[inside]
    assert np.mean(colours.min(axis=1) > 200) < 0.002  # the backdrop is all but white
    across, down = model.landmarks(model.average)[[0, 1, 96]].round().astype(int).T
    assert inside[down, across].all()  # the pupils and the mouth


def test_the_example_crosses_three_shapes_with_three_textures(shaped, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENLOOM_SERVER", shaped.address)
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(Path(__file__).parents[4] / "scripts/examples/shape_and_texture.py"))
    files = tmp_path.glob("shape_and_texture/images/*")
    assert len({path.read_bytes() for path in files}) == 9
