"""The page on photographs can be followed as it is written."""

from pathlib import Path

from eigenloom.server.space.model_file import load_model
from tests.manual import run_shell, snippets
from tests.server.photos.scenes import copy_london

PAGE = "docs/photographs.md"


def test_the_commands_make_the_models_that_the_page_describes(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_london(data, "neutral_front", 3, Path("photos"))
    Path("eyes.csv").write_text(snippets(PAGE, "csv")[0], "utf-8")
    printed = "".join(map(run_shell, snippets(PAGE, "sh")))
    assert Path("lab.faces.jpg").is_file()
    assert "name no one photograph" not in printed
    assert load_model(Path("inner.safetensors")).space.shape == (200, 200, 3)
    assert len(load_model(Path("orl.safetensors")).faces) == 398
