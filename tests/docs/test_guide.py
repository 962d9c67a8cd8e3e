"""The README and the guide's jobs, on 16 London faces and with servers on free loopback ports."""

import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.desktop import Desktop
from tests.labelled_photos import lay_out
from tests.manual import run_shell, snippets
from tests.servers import ServerProcess, eventually

_, _, LECTURER, STUDENT, RESEARCHER, STIMULI, PICTURES = snippets("docs/guide.md", "sh")
FIGURE, SIMULATION = snippets("docs/guide.md", "python")


@pytest.fixture(autouse=True)
def london(data, tmp_path, monkeypatch):
    """What `fetch london` leaves, but fewer."""
    lay_out(tmp_path, data)
    shutil.copytree(tmp_path / "photos", tmp_path / "london")
    shutil.copyfile(tmp_path / "people.csv", tmp_path / "london/london_info.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EIGENLOOM_STATE", str(tmp_path / "state"))


def served(snippet, *training):
    """Run a snippet's `train`, and return its `serve`, running."""
    train, serve, *_ = snippet.splitlines()
    run_shell(" ".join([train, *training]))
    words = shlex.split(serve.replace("--listen 0.0.0.0", "--advertise 127.0.0.1"))
    return ServerProcess(*words[2:], stderr=subprocess.DEVNULL)


def test_the_readme_goes_from_photographs_to_a_script(monkeypatch):
    with served(snippets("README.md", "sh")[1]) as process:
        monkeypatch.setenv("EIGENLOOM_SERVER", process.address)
        for page in "README.md", "docs/library.md":
            (script,), names = snippets(page, "python"), {}
            exec(script, names)
            assert names["morph"].shape == (11, 225, 151)
    assert Path("caricature.png").exists()


def test_a_student_with_the_invitation_makes_figure_5(monkeypatch):
    with served(LECTURER), Desktop((1280, 720)) as desktop:
        invitation = Path("state/tokens-invitations/first.txt").read_text("utf-8").strip()
        with desktop.view(*shlex.split(STUDENT.replace("INVITATION", invitation))[2:]):
            eventually(lambda: len(np.unique(desktop.pixels((0, 200, 1280, 1)))) > 100)
        monkeypatch.setenv("EIGENLOOM_SERVER", invitation)
        exec(FIGURE, {})
    first, second, plus, minus = np.hsplit(np.asarray(Image.open("figure-5.png"), float), 4)
    assert np.corrcoef((plus - minus).ravel(), second.ravel())[0, 1] > 0.99
    assert np.corrcoef((plus + minus).ravel(), first.ravel())[0, 1] > 0.99


def test_a_researcher_makes_stimuli_and_a_modeller_recovers_a_template(monkeypatch):
    with served(RESEARCHER, "--size 96x128") as process:
        monkeypatch.setenv("EIGENLOOM_SERVER", process.address)
        assert "from female to male" in run_shell(STIMULI)
        run_shell(PICTURES)
        exec(SIMULATION, names := {})
    greys = [Image.open(path).convert("L") for path in Path("masculinity/images").iterdir()]
    means = [np.mean(grey) for grey in greys]
    assert len({grey.tobytes() for grey in greys}) == 11
    assert np.ptp(means) < 0.5
    assert len(list(Path("faces").iterdir())) == 2
    first, *_, last = (each.tables["group"][0]["template_r"] for each in names["findings"])
    assert last > max(first, 0.8)
    assert Path("recovery.png").exists()
