"""The server that the manual's pages on stimuli and studies expect: one model, with a label."""

from dataclasses import replace

import pytest

from eigenloom.server.space.model_file import save_model
from tests.servers import ServerProcess


@pytest.fixture(scope="module")
def gendered_address(models, tmp_path_factory):
    """ORL, with a made-up `face_gender` that parts the persons at the twentieth."""
    path = tmp_path_factory.mktemp("gendered") / "lab.safetensors"
    labels = {"face_gender": ("female",) * 200 + ("male",) * 200}
    save_model(replace(models["orl"], labels=labels), path)
    with ServerProcess(path) as process:
        yield process.address


@pytest.fixture
def reader(gendered_address, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENLOOM_SERVER", gendered_address)
    monkeypatch.chdir(tmp_path)
