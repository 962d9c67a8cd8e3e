"""The commands and the script of docs/stimuli.md run."""

import re
from pathlib import Path

import pytest

from eigenloom.client.commands import main
from eigenloom.client.experiments import stimuli
from eigenloom.server.space.model_file import save_model
from tests.gendered import gendered_address, reader  # noqa: F401
from tests.manual import ROOT, run_shell, snippets
from tests.servers import ServerProcess

PAGE = "docs/stimuli.md"
KINDS = re.findall(
    r"^\| `(\w+ [^`]+)` \| `(\w+)` \|", (ROOT / PAGE).read_text("utf-8"), re.MULTILINE
)

pytestmark = pytest.mark.usefixtures("reader")


def test_the_first_commands_make_a_continuum_that_verifies():
    (lines,) = snippets(PAGE, "sh")
    output = run_shell(lines)
    assert "from female to male" in output
    assert "match the manifest" in output
    assert len(list(Path("masculinity/images").iterdir())) == 11


def test_each_kind_in_the_table_runs(shape_model):
    assert len(KINDS) == 9
    assert all(function in stimuli.__all__ for _, function in KINDS)
    Path("weights.csv").write_text(",".join(["0.5"] * 99), "ascii")
    save_model(shape_model, Path("shaped.safetensors"))
    with ServerProcess("shaped.safetensors") as shaped:
        for line, function in KINDS:
            server = ["--server", shaped.address] if function == "mixes" else []
            assert not main(["stimuli", *line.split(), *server, "-o", function]), line


def test_the_script_makes_a_set_that_verifies(capsys):
    (script,) = snippets(PAGE, "python")
    exec(script, {})
    first, *_, last = capsys.readouterr().out.splitlines()
    assert (first, last) == ("Saved 6 stimuli in caricatures", "{}")
