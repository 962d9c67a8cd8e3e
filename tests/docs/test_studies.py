"""The study, the commands and the scripts of docs/studies.md run."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.gendered import gendered_address, reader  # noqa: F401
from tests.manual import run_shell, snippets

PAGE = "docs/studies.md"

pytestmark = pytest.mark.usefixtures("reader")


def test_the_study_is_simulated_and_analysed():
    (study,), (simulated, _) = snippets(PAGE, "toml"), snippets(PAGE, "sh")
    Path("older.toml").write_text(study, "utf-8")
    assert "p1 finished 300 trials" in run_shell(simulated)
    assert Path("older-simulated/analysis/group.png").exists()


def test_an_observer_of_ones_own_gets_the_image_that_it_looks_for():
    exec(snippets(PAGE, "python")[0], names := {})
    image, anti = (
        names["lit_from_the_left"](np.asarray(Image.open(f"lighting/faces/{name}.png")))
        for name in ("group", "group-anti")
    )
    assert image > anti + 3


def test_several_raters_are_simulated(capsys):
    exec(snippets(PAGE, "python")[1], {})
    assert "Participants: 4" in capsys.readouterr().out
