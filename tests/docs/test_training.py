"""The page on training can be followed as it is written."""

import json
import re
from pathlib import Path

from safetensors import safe_open

from eigenloom.server.space.model_file import load_model, save_model
from tests.manual import ROOT, run_shell, snippets
from tests.server.photos.scenes import copy_london

PAGE = "docs/training.md"


def test_a_folder_and_a_spreadsheet_become_a_labelled_model(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    copy_london(data, "neutral_front", 4, Path("photos"))
    Path("ratings.csv").write_text(snippets(PAGE, "csv")[0], "utf-8")
    # The cluster's commands never end, and take Dask's own port. test_cluster.py has their like.
    printed = "".join(run_shell(each) for each in snippets(PAGE, "sh") if "dask" not in each)
    assert "'excluded' (line 4)" in printed
    assert load_model(Path("lab.safetensors")).labels["masculinity"] == (2.4, 2.1, None, 5.8)
    assert Path("profiles.csv").read_text("utf-8").startswith("number,face,learned,model_hash,w1,")


def test_the_page_lists_all_that_a_model_file_holds(shape_model, tmp_path):
    save_model(shape_model, tmp_path / "shape.safetensors")
    with safe_open(tmp_path / "shape.safetensors", "numpy") as file:
        held = {*file.keys(), *json.loads(file.metadata()["eigenloom"])}
    section = (ROOT / PAGE).read_text("utf-8").partition("## The model file")[2]
    first_cells = "".join(re.findall(r"^\| (`.*?) \|", section, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == held
