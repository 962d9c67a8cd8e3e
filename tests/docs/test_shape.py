"""The page on shape and texture can be followed as it is written."""

from pathlib import Path

from eigenloom.client import connect
from tests.manual import run_shell, snippets
from tests.server.photos.scenes import copy_london
from tests.servers import ServerProcess

PAGE = "docs/shape.md"


def test_the_command_makes_a_whole_head_in_colour_that_the_script_uses(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_london(data, "neutral_front", 3, Path("photos"))
    (command,), (script,) = snippets(PAGE, "sh"), snippets(PAGE, "python")
    facts = run_shell(f"{command}eigenloom-server info lab.safetensors")
    for fact in ("384 x 512 colour", "189, from files", "4 (shape 1-2, texture 3-4)"):
        assert fact in facts
    with ServerProcess("lab.safetensors") as process, connect(process.address) as server:
        exec(script, {"model": server.model()})
    assert Path("morph.tem").read_text("ascii").startswith("189\n")
