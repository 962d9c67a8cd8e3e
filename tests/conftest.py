"""Fixtures for every test: the real faces, and the programs as users run them."""

import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

from eigenloom.client import connect
from eigenloom.server.photos.alignment.preparation import Preparation
from eigenloom.server.photos.face_set import SHAPE_OPTIONS, load_faces
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import save_model
from eigenloom.server.training import TrainingOptions, train
from tests.face_sets import DATA
from tests.servers import ServerProcess

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder that holds orl/, yale/, london/ and formats/."""
    if not DATA.is_dir():
        pytest.skip(f"the face sets are not at {DATA}; set EIGENLOOM_TEST_DATA")
    return DATA


@pytest.fixture(scope="session")
def orl_faces(data):
    """All 400 ORL photographs, (400, 112, 92), in number order."""
    paths = [data / f"orl/s{person}/{n}.pgm" for person in range(1, 41) for n in range(1, 11)]
    return np.stack([np.asarray(Image.open(path)) for path in paths])


@pytest.fixture(scope="session")
def run():
    """Run an installed program, as in `run("eigenloom-server", "info", path)`."""

    def run(program, *arguments, **options):
        command = [Path(sys.executable).with_name(program), *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=100, **options)

    return run


@pytest.fixture(scope="session")
def models(orl_faces):
    """The served models, by name: ORL by each method, and a small colour one of odd width."""
    names = [f"s{person}/{n}" for person in range(1, 41) for n in range(1, 11)]
    tinted = np.stack([orl_faces[:30], orl_faces[:30, :, ::-1], orl_faces[:30] // 2], axis=-1)
    tinted = np.ascontiguousarray(tinted[:, 30:91, 20:67])

    def fit(faces, **options):
        size = faces.shape[2], faces.shape[1]
        preparation = Preparation(align="none", size=size, colour=faces.ndim == 4, resize=False)
        return fit_model(faces, names[: len(faces)], preparation=preparation.to_json(), **options)

    return {
        "orl": fit(orl_faces, method="pca", learn=100),
        "paper": fit(orl_faces, method="autoassociator", learn=100),
        "colour": fit(tinted),
    }


@pytest.fixture(scope="session")
def shape_model(data, tmp_path_factory):
    """A small shape-and-texture model of four London faces."""
    folder = tmp_path_factory.mktemp("shaped")
    for path in (data / "london/neutral_front").glob("00[1-4]_*"):
        shutil.copyfile(path, folder / path.name)
    faces = load_faces(folder, replace(SHAPE_OPTIONS, size=(96, 128)))
    return train(faces, TrainingOptions("shape"))


@pytest.fixture(scope="session")
def model_folder(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, model in models.items():
        save_model(model, folder / f"{name}.safetensors")
    return folder


@pytest.fixture(scope="session")
def address(model_folder):
    """Where a real server has `models`."""
    with ServerProcess(model_folder) as process:
        yield process.address


@pytest.fixture
def server(address):
    with connect(address) as server:
        yield server
