"""docs/window.md, followed step by step."""

import re
import shlex
import shutil

import numpy as np
import pytest
from PIL import Image

from eigenloom.client.window.layout import lay_out
from tests.desktop import Desktop
from tests.manual import ROOT, snippets
from tests.pictures import assert_same_picture, psnr, true_picture
from tests.servers import eventually
from tests.window_user import User

PAGE = (ROOT / "docs/window.md").read_text("utf-8")
RECIPE = PAGE.partition("## Making the paper's Figure 5")[2].partition("\n## ")[0]


@pytest.fixture
def student(server, tmp_path):
    user = User(server, model="paper", folder=tmp_path)
    yield user
    user.window.close()


@pytest.fixture
def figure_five(models):
    model = models["paper"]
    first_two = model.space.eigenvectors[:2].astype(float).reshape(2, 112, 92)
    stretched = [((each - each.min()) / np.ptp(each) * 255).round() for each in first_two]
    sums = np.zeros((2, 100))
    sums[:, :2] = model.average[:2] + np.outer([2, -2], [0, model.deviations[1]])
    return stretched + [true_picture(model, weights) for weights in (*sums, model.average)]


def test_two_choices_from_a_list_make_and_save_figure_five(student, figure_five, tmp_path):
    for choice in re.findall(r"choose \*\*(.*?)\*\*", RECIPE):
        student.click("figure")
        row = next(w for w in student.window.widgets if getattr(w, "text", "") == choice)
        student.click_at(row.box.centre)
    (path,) = tmp_path.iterdir()
    assert f"Saved {path.name} in {tmp_path}" in student.texts
    figure = Image.open(path)
    for n, expected in enumerate(figure_five):
        cell = figure.crop((16 + 316 * n, 16, 316 + 316 * n, 16 + 365))
        assert psnr(np.asarray(cell.resize((92, 112), Image.Resampling.LANCZOS)), expected) > 38
        assert figure.crop((16 + 316 * n, 390, 316 + 316 * n, 440)).getextrema()[0] < 60


def test_the_table_builds_figure_five_by_hand(student, figure_five):
    rows = [line.split("|")[1:-1] for line in re.findall(r"^\| \d .*", RECIPE, re.MULTILINE)]
    for row, expected in zip(rows, figure_five, strict=True):
        canvas, button, field, typed, value = (cell.strip(" `") for cell in row)
        student.click("canvas", int(canvas) - 1)
        if button:
            student.click(button.lower())
        if field:
            student.click(field.lower())
            student.type(f"{typed}\n")
        if value:
            student.click("value", 1)
            student.type(f"{value}\n")
        assert_same_picture(student.image(int(canvas) - 1), expected)


@pytest.mark.skipif(not shutil.which("Xvfb"), reason="this needs Xvfb")
def test_the_first_command_shows_faces(address, monkeypatch):
    (command,) = snippets("docs/window.md", "sh")
    assert shlex.split(command)[:2] == ["eigenloom", "view"]
    monkeypatch.setenv("EIGENLOOM_SERVER", address)
    # The server's first model is the colour one, and on this desktop the window is 1280 x 720.
    picture = lay_out((1280, 720), (61, 47), 29, canvases=5).canvases[2].picture
    with Desktop((1366, 790)) as desktop, desktop.view(*shlex.split(command)[2:]):
        eventually(lambda: len(np.unique(desktop.pixels(picture.inset(40, 40)))) > 100)


def test_the_table_of_options_is_the_commands_own(run):
    usage = run("eigenloom", "view", "--help").stdout
    listed = set(re.findall(r"^\| `(--\w+)", PAGE, re.MULTILINE))
    assert listed == set(re.findall(r"^  (--\w+)", usage, re.MULTILINE))
