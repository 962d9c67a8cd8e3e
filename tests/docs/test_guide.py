"""The README's and the guide's snippets run, and every page's links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from eigenloom.client.commands import main
from tests.servers import ServerProcess

ROOT = Path(__file__).parents[2]


def snippets(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert found
    return found


@pytest.fixture(scope="module")
def lone_server(model_folder):
    with ServerProcess(model_folder / "orl.safetensors") as process:
        yield process.address


@pytest.fixture
def reader(lone_server, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENLOOM_SERVER", lone_server)
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("reader")
@pytest.mark.parametrize("page", ["README.md", "docs/guide.md"])
def test_the_scripts_run(page):
    for script in snippets(page, "python"):
        names = {}
        exec(script, names)
        assert names["morph"].shape == (11, 112, 92)


@pytest.mark.usefixtures("reader")
def test_the_guides_commands_run(data):
    for person in ("s1", "s2"):
        shutil.copytree(data / "orl" / person, f"photos/{person}", copy_function=shutil.copyfile)
    (lines,) = [text for text in snippets("docs/guide.md", "sh") if "eigenloom render" in text]
    for line in lines.splitlines():
        assert main(shlex.split(line, comments=True)[1:]) == 0, line
    assert len(list(Path().rglob("*.png"))) == 6


def test_every_link_leads_to_a_file():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
