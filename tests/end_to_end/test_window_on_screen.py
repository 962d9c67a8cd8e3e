"""`eigenloom view` under Xvfb: real mouse and key events in, the X server's pixels out."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import numpy as np
import pytest
from PIL import Image

from eigenloom.client.window.layout import lay_out
from tests.desktop import Desktop
from tests.pictures import assert_same_picture, true_picture
from tests.servers import eventually

SIZE = (1280, 720)


@pytest.fixture(scope="module")
def desktop():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("this needs Xvfb and xdotool")
    with Desktop((1600, 1000)) as desktop:
        yield desktop


@contextmanager
def window(desktop, address, model, **options):
    desktop.xdotool("mousemove", 2, 300)
    with desktop.view(address, "--model", model, "--size", "1280x720", **options) as process:
        desktop.on_window("windowfocus")
        yield process


def wait_for(desktop, box, picture, within=1):
    """Wait until `picture`, enlarged, is what the box holds."""
    enlarged = Image.fromarray(picture).resize(box[2:], Image.Resampling.BICUBIC).convert("RGB")
    expected = np.asarray(enlarged, int)
    eventually(lambda: np.abs(desktop.pixels(box) - expected).max() <= within)


def test_a_person_chooses_drags_types_undoes_saves_and_quits(desktop, address, models, tmp_path):
    model, layout = models["paper"], lay_out(SIZE, (112, 92), 100, canvases=5)
    box, weights = layout.canvases[1].picture, model.profiles[11].astype(float)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}

    def wait():
        wait_for(desktop, box, true_picture(model, weights))

    with window(desktop, address, "paper", cwd=tmp_path, **output) as process:
        eventually(lambda: desktop.pixels(box).std() > 10)
        desktop.click(box.centre)
        desktop.keys("f", "1", "2", "Return")
        wait()

        track = layout.sliders[2].track
        desktop.xdotool("mousemove", *track.centre, "mousedown", 1, "mousemove", 900, track.y)
        weights[2] = model.average[2] + 3 * model.deviations[2]
        wait()  # with the button still down
        desktop.xdotool("mouseup", 1)

        desktop.keys(*["Left"] * 5)
        desktop.click(track.centre, button=5)
        weights[2] -= 0.6 * model.deviations[2]
        wait()

        desktop.keys("Up", "minus", "2", "5", "Return")
        weights[1] = -0.25
        wait()
        desktop.keys("ctrl+z")
        weights[1] = model.profiles[11, 1]
        wait()

        desktop.click(layout.controls["save"].centre)
        saved = eventually(lambda: list(tmp_path.glob("*.png")))
        assert_same_picture(np.asarray(Image.open(saved[0])), true_picture(model, weights))

        desktop.keys("F4", "Right")  # the morph, from canvas 1 to canvas 3, on canvas 2
        desktop.keys("Right", "Return", "minus", "4", "0", "Return")
        first, third = model.profiles[np.flatnonzero(model.learned)[[0, 40]]]
        weights = first - 0.4 * (third - first)  # a half would put pixels on ties in rounding
        wait()

        desktop.click(layout.controls["quit"].centre)
        assert process.communicate(timeout=30) == (b"", b"")
        assert process.returncode == 0


def test_an_asymmetric_picture_of_odd_width_arrives_true_in_each_mode(desktop, address, models):
    model = models["colour"]
    picture = true_picture(model, model.profiles[0])
    assert picture.shape == (61, 47, 3)
    for mirrored in (picture[::-1], picture[:, ::-1], picture[..., ::-1]):
        assert np.abs(picture.astype(int) - mirrored).max() > 50

    def box(size, **options):
        return lay_out(size, picture.shape, model.space.rank, **options).canvases[0].picture

    with window(desktop, address, "colour"):
        wait_for(desktop, box(SIZE, canvases=5), picture)
        desktop.on_window("windowsize", 1555, 999)
        wait_for(desktop, box((1555, 999), canvases=5), picture)

        desktop.keys("v")
        levels = box((1555, 999), canvases=5)
        eventually(lambda: not np.any(desktop.pixels(levels) % 17))

        desktop.keys("v")
        dots = box((1555, 999), canvases=2, dotted=True)
        eventually(lambda: not np.any(desktop.pixels(dots) % 255))
        lit = (desktop.pixels(dots)[..., 0] > 0).reshape(61, 4, 47, 4).sum(axis=(1, 3))
        assert np.abs(lit - picture @ [0.299, 0.587, 0.114] / 255 * 16).max() < 0.6


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["--model", "nobody"], "nobody"), ([], "no display")]
)
def test_a_window_that_cannot_open_gets_one_line(run, address, arguments, cause):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY")
    variables = {name: value for name, value in os.environ.items() if name not in hidden}
    result = run(
        "eigenloom", "view", address, *arguments, env=variables | {"SDL_VIDEODRIVER": "dummy"}
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1
