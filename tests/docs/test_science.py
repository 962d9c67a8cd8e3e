"""The commands and scripts of docs/science.md run."""

from pathlib import Path

import pytest
from PIL import Image

from eigenloom.server.commands import main
from tests.labelled_photos import lay_out
from tests.manual import run_shell, snippets
from tests.servers import ServerProcess

PAGE = "docs/science.md"


@pytest.fixture
def reader(data, tmp_path, monkeypatch):
    lay_out(tmp_path, data)
    monkeypatch.chdir(tmp_path)
    assert main(["train", "photos", "--labels", "people.csv", "-o", "faces.safetensors"]) == 0
    with ServerProcess("faces.safetensors") as process:
        monkeypatch.setenv("EIGENLOOM_SERVER", process.address)
        yield


@pytest.mark.usefixtures("reader")
def test_the_commands_and_then_the_scripts_run():
    printed = run_shell("".join(snippets(PAGE, "sh")))
    assert "face_gender, from female to male" in printed
    for name, faces in (("recall.png", 3), ("gender.png", 7)):
        with Image.open(name) as strip:
            assert strip.size == (faces * 151, 225)
    assert len(Path("who.csv").read_bytes().splitlines()) == 1 + 16

    names = {}
    exec("".join(snippets(PAGE, "python")), names)
    assert names["found"].faces[0].name == "001_03"
    assert names["faces"].shape == (3, 225, 151)
    assert names["trust"].faces == 8
