"""`eigenloom run` and `analyse`: the examples, a real screen, and programs that are killed."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eigenloom.client.commands import main
from eigenloom.client.experiments.studies import Study, read_record, run_study
from eigenloom.client.experiments.studies.screen.layout import lay_out
from tests.desktop import Desktop
from tests.pictures import assert_same_picture
from tests.servers import ServerProcess, eventually, free_address, invite

EXAMPLES = Path(__file__).parents[2] / "scripts" / "examples" / "studies"
SCREEN = 640, 360


@contextmanager
def running(study, address, *arguments, variables=None):
    command = [Path(sys.executable).with_name("eigenloom"), "run", study, "--participant", "p1"]
    with subprocess.Popen(
        [*command, "--server", address, *arguments],
        env=os.environ | (variables or {}),
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def lines_in(path):
    return path.read_bytes().count(b"\n") if path.exists() else 0


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_is_simulated_and_analysed(address, tmp_path, capsys, example):
    study, out = shutil.copy(example, tmp_path), tmp_path / f"{example.stem}-simulated"
    server = ["--server", address, "--model", "orl"]
    assert not main(["run", study, "--participant", "p1", "--simulate", *server])
    assert not main(["analyse", str(out), *server[:2]])
    assert "simulated observers" in capsys.readouterr().out
    with (out / "analysis/trials.csv").open() as file:
        assert len(list(csv.DictReader(file))) == read_record(out / "p1-run1.jsonl").header.trials
    with Image.open(out / "analysis/group.png") as picture:
        assert np.asarray(picture).std() > 5


def test_a_person_goes_on_at_the_same_trial_after_client_and_server_are_killed(
    server, model_folder, tmp_path
):
    model, study = server.model("orl"), tmp_path / "study.toml"
    study.write_text(
        'procedure = "staircases"\n[design]\nmorph = [1, 12]\nlabels = ["A", "B"]\ntrials = 5\n'
        "[timing]\ngap_ms = 50\nfixation_ms = 1000\nrest_every = 0\n[finish]\nsize = [92, 112]"
    )
    choices = [2, 1, 2, 1, 2]
    answers = iter(choices)
    expected = run_study(
        model, Study.load(study), "p1", tmp_path / "script", observer=lambda _: next(answers) == 2
    )
    faces = model.render([entry.trial.weights[0] for entry in expected.entries])
    layout, path = lay_out(SCREEN, (92, 112), 1, 2, exact=True), tmp_path / "study-records"
    path /= "p1-run1.jsonl"

    tokens, address = tmp_path / "tokens.json", free_address()
    invitation = invite(tokens, "lab", address, "plain")
    with study.open("a") as file:
        file.write(f"\n# Our server: {invitation.line()}")
    serve = model_folder / "orl.safetensors", "--tokens", tokens

    with Desktop(SCREEN) as desktop, ServerProcess(*serve, listen=address) as serving:

        def has_buttons():
            return desktop.pixels(layout.buttons[0]).max() > 150

        def go_on():
            """Press the space bar until the page of text has gone."""
            desktop.xdotool("mousemove", 5, 5)
            eventually(lambda: has_buttons() or desktop.keys("space"))

        def see(trial):
            eventually(lambda: (desktop.pixels(layout.faces[0])[..., 1] == faces[trial - 1]).all())
            time.sleep(0.3)  # a key that beats the return of the flip counts as an early one

        with running(study, invitation.line(), variables=desktop.variables):
            eventually(lambda: lines_in(path) == 2)
            go_on()
            desktop.keys("f")  # before the face, so no answer
            see(1)
            desktop.click((5, 5))
            desktop.keys("x", "Right")
            eventually(lambda: lines_in(path) == 3)
            see(2)

        with running(study, invitation.line(), variables=desktop.variables) as process:
            eventually(lambda: lines_in(path) == 4)
            go_on()
            see(2)
            serving.kill()
            desktop.click(layout.buttons[0].centre)
            eventually(lambda: lines_in(path) == 5)  # with no server
            eventually(lambda: not has_buttons())
            serving.start()
            go_on()
            for trial, key in ((3, "j"), (4, "Left"), (5, "j")):
                see(trial)
                desktop.keys(key)
                eventually(lambda lines=trial + 3: lines_in(path) == lines)
            desktop.keys("Escape")
            assert "p1 finished 5 trials" in process.communicate(timeout=30)[0]

    assert invitation.token not in path.read_text()
    assert address not in path.read_text()
    record = read_record(path)
    assert [entry.answer.choice for entry in record.entries] == choices
    assert [entry.sitting for entry in record.entries] == [1, 2, 2, 2, 2]
    timings = [entry.answer.timing for entry in record.entries]
    assert [timing["device"] for timing in timings] == ["key", "mouse", "key", "key", "key"]
    for timing in timings:
        assert timing["fixation_s"] + 1 <= timing["onset_s"] < timing["offset_s"]
        assert 0 < timing["rt_ms"] <= timing["exposure_ms"]
        assert timing["synchronised"] is False  # Xvfb has no refresh, though SDL grants one


def test_a_simulation_that_is_killed_loses_and_doubles_nothing(server, address, tmp_path):
    study, path = tmp_path / "study.toml", tmp_path / "study-simulated" / "p1-run1.jsonl"
    design = "[design]\nrandom_faces = 200\nrepeats = 20"  # long enough to be caught midway
    study.write_text(f'procedure = "ratings"\nmodel = "colour"\n{design}')
    with running(study, address, "--simulate"):
        eventually(lambda: lines_in(path) > 10)
    assert not read_record(path).complete
    assert not main(["run", str(study), "--participant", "p1", "--simulate", "--server", address])
    loaded = Study.load(study)
    whole = run_study(server.model("colour"), loaded, "p1", tmp_path, observer=loaded.observer)
    lines = [line for line in map(json.loads, path.read_text().splitlines()) if "trial" in line]
    assert [(line["trial"], line["condition"], line["choice"]) for line in lines] == [
        (trial.number, trial.condition, answer.choice) for trial, answer, *_ in whole.entries
    ]


def test_a_witness_sees_the_grid_briefly_and_ends_on_the_very_face(server, address, tmp_path):
    study, path = tmp_path / "study.toml", tmp_path / "study-records" / "p1-run1.jsonl"
    study.write_text(
        'procedure = "composite"\nmodel = "colour"\n[design]\nfaces = 4\n'
        "[timing]\ngap_ms = 0\nfixation_ms = 0\nexposure_ms = 1000\n[finish]\nsize = [47, 61]"
    )
    x, y, *size = lay_out((544, 306), (47, 61), 4, 0, exact=True).faces[2]
    box = x + 48, y + 27, *size  # the window is in the middle of the screen
    with (
        Desktop(SCREEN) as desktop,
        running(study, address, "--windowed", variables=desktop.variables),
    ):

        def coloured():
            return np.ptp(desktop.pixels(box), axis=2).min() > 0

        eventually(lambda: lines_in(path) == 2)
        desktop.xdotool("mousemove", 60, 40)
        eventually(lambda: coloured() or desktop.keys("space"))
        seen = eventually(lambda: coloured() and [desktop.pixels(box)])[0]
        eventually(lambda: not coloured())
        time.sleep(0.1)
        desktop.keys("5", "shift+3")
        eventually(lambda: lines_in(path) == 3 or desktop.keys("Return"))
    record = read_record(path)
    ((trial, answer, *_),) = record.entries
    assert (record.complete, answer.choice) == (True, 3)
    assert np.abs(server.model("colour").render(trial.weights[2]) - seen.astype(int)).max() <= 1
    assert 1000 <= answer.timing["exposure_ms"] < answer.timing["rt_ms"]


@pytest.mark.skipif(not shutil.which("weston"), reason="needs the Weston compositor")
def test_a_stimulus_pixel_is_a_screen_pixel_where_the_system_doubles_windows(
    server, address, tmp_path
):
    """A Wayland output at scale 2 counts in points, as a Retina display does."""
    study, path = tmp_path / "study.toml", tmp_path / "study-records" / "p1-run1.jsonl"
    study.write_text(
        'procedure = "reverse_correlation"\nmodel = "orl"\n[design]\ntrials = 1\n'
        "[timing]\ngap_ms = 0\nfixation_ms = 0\n[finish]\nsize = [92, 112]"
    )
    box = lay_out(SCREEN, (92, 112), 2, 0, exact=True).faces[1]
    weston = "weston --backend=x11-backend.so --use-pixman --no-config --socket=own"
    weston += " --width=320 --height=180 --scale=2"
    # A socket's path must be short, which pytest's folders are not.
    with Desktop(SCREEN) as desktop, tempfile.TemporaryDirectory() as sockets, ExitStack() as stack:
        variables = desktop.variables | {"XDG_RUNTIME_DIR": sockets}
        compositor = subprocess.Popen(weston.split(), env=os.environ | variables)
        stack.enter_context(compositor)
        stack.callback(compositor.terminate)
        eventually(Path(sockets, "own").exists)
        variables |= {"SDL_VIDEODRIVER": "wayland", "WAYLAND_DISPLAY": "own"}
        stack.enter_context(running(study, address, variables=variables))
        eventually(lambda: lines_in(path) == 2)
        eventually(lambda: np.mean(desktop.pixels(box) == 128) > 0.5)  # the window has appeared
        for corner in (SCREEN, (0, 0)):  # Weston follows movements, so give it a known start
            desktop.xdotool("mousemove", 9, 9, "mousemove", *corner)
        eventually(lambda: np.mean(desktop.pixels(box) == 128) < 0.2 or desktop.keys("space"))
        time.sleep(0.3)
        seen = desktop.pixels(box)[..., 1]
        desktop.click(box.centre)
        eventually(lambda: lines_in(path) == 3)
    ((trial, answer, *_),) = read_record(path).entries
    assert answer.choice == 2
    assert_same_picture(seen, server.model("orl").render(trial.weights[1]))
