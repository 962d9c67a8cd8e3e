import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from eigenloom.client import InvalidInputError, ModelMismatchError
from eigenloom.client.commands import main
from eigenloom.console import COMMANDS
from tests.pictures import assert_same_picture, true_picture
from tests.servers import ServerProcess


@pytest.fixture
def eigenloom(address, monkeypatch, tmp_path):
    monkeypatch.setenv("EIGENLOOM_SERVER", address)
    monkeypatch.chdir(tmp_path)
    return lambda line: main(line.split())


def listed(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def read(path):
    return np.asarray(Image.open(path))


def test_models_lists_what_is_served(run, address):
    lines = run("eigenloom", "models", address).stdout.splitlines()
    assert lines[3].split()[:7] == [
        "paper",
        "autoassociator",
        "92x112",
        "grey",
        "100",
        "100",
        "300",
    ]


def test_render_saves_each_kind_of_picture(eigenloom, models):
    model = models["orl"]
    some = np.where(np.arange(99) < 20, model.profiles[11], 0)
    for options, weights in [
        ("--face 12", model.profiles[11]),
        ("--face s2/2 --eigenvectors 1-20", some),
        ("--average", model.average),
    ]:
        assert eigenloom(f"render --model orl {options} -o out.png") == 0
        assert_same_picture(read("out.png"), true_picture(model, weights))


def test_a_saved_eigenvector_renders_again_in_its_own_tone(eigenloom):
    assert eigenloom("render --model paper --eigenvector 2 -o one.png") == 0
    assert eigenloom("render --model paper --weights one.png -o two.png") == 0
    assert (read("one.png").min(), read("one.png").max()) == (0, 255)
    assert np.array_equal(read("one.png"), read("two.png"))


def test_projected_photographs_render_into_a_folder_under_safe_names(eigenloom, data, models):
    for person in "s1", "s2":
        shutil.copytree(data / "orl" / person, f"orl/{person}", copy_function=shutil.copyfile)
    assert eigenloom("project orl/s1/../s1/1.pgm orl/s2/1.pgm --model orl -o w.csv") == 0
    assert eigenloom("render --model orl --weights w.csv -o out") == 0
    assert listed("out") == ["1-orl_s1_s1_1_pgm.png", "2-orl_s2_1_pgm.png"]
    expected = true_picture(models["orl"], models["orl"].profiles[10])
    assert_same_picture(read("out/2-orl_s2_1_pgm.png"), expected)
    assert eigenloom("render --model orl --weights w.csv -o out") == 1
    assert eigenloom("render --model paper --weights w.csv -o other") == 1


def test_accented_names_become_file_names_that_any_locale_allows(server, tmp_path):
    model = server.model("colour")
    model.save_all(tmp_path, model.profiles([1, 2]), names=["Zoë", "李"])
    assert listed(tmp_path) == ["1-Zoe.png", "2.png"]


@pytest.mark.parametrize("given", ["set[1]", "set*/*.pgm"])
def test_project_takes_a_folder_or_a_pattern_that_the_shell_left(eigenloom, data, server, given):
    Path("set[1]").mkdir()
    for name in "2.pgm", "10.pgm", "._1.pgm", "notes.txt":
        Path("set[1]", name).write_bytes(
            (data / f"orl/s2/{1 + (name == '10.pgm')}.pgm").read_bytes()
        )
    assert eigenloom(f"project {given} --model orl -o w.csv") == 0
    model = server.model("orl")
    found = model.load("w.csv")
    assert found.names == ("set[1]/2.pgm", "set[1]/10.pgm")
    np.testing.assert_allclose(found.weights, model.profiles([11, 12]), atol=0.05)


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
def test_a_photograph_whose_name_is_not_text_gets_its_row(eigenloom, data):
    Path("set").mkdir()
    shutil.copyfile(data / "orl/s2/1.pgm", b"set/caf\xe9.pgm")
    assert eigenloom("project set --model orl -o w.csv") == 0
    assert Path("w.csv").read_text().splitlines()[1].startswith("set/caf\\udce9.pgm,")


def test_project_names_every_bad_photograph_at_once(eigenloom, capsys):
    assert eigenloom("project a.jpg b.jpg --model orl -o w.csv") == 1
    assert [line.count(".jpg") for line in capsys.readouterr().err.splitlines()] == [1, 1]


@pytest.mark.parametrize(("last", "cause"), [("id", "but 28"), ("PC31", "which column")])
def test_another_column_is_never_taken_for_a_weight(server, tmp_path, last, cause):
    header = ",".join([*(f"PC{n}" for n in range(1, 29)), last])
    (tmp_path / "w.csv").write_text(f"{header}\n{'1,' * 28}1\n")
    with pytest.raises(InvalidInputError, match=cause):
        server.model("colour").load(tmp_path / "w.csv")


def test_a_spreadsheets_total_is_not_taken_for_a_face(server, tmp_path):
    header = ",".join(f"w{n}" for n in range(1, 30))
    (tmp_path / "w.csv").write_text(f"face,{header}\nann{',1' * 29}\nTotal{',1' * 29}\n")
    with pytest.raises(InvalidInputError, match="line 3, looks like a total"):
        server.model("colour").load(tmp_path / "w.csv")


def test_saved_weights_come_back_bit_for_bit_and_only_to_their_model(server, tmp_path):
    model = server.model("orl")
    weights = model.random(1)
    model.save(tmp_path / "a.png", weights)
    assert np.array_equal(model.load(tmp_path / "a.png").weights, [weights])
    with pytest.raises(ModelMismatchError, match="'orl'"):
        server.model("paper").load(tmp_path / "a.png")
    Image.new("L", (4, 4)).save(tmp_path / "b.png")
    with pytest.raises(InvalidInputError, match="carries no weights"):
        model.load(tmp_path / "b.png")


@pytest.mark.parametrize("form", ["row", "column", "spaces", "npy", "semicolons", "shuffled"])
def test_weights_are_read_as_people_save_them(server, tmp_path, form):
    model, path = server.model("colour"), tmp_path / "weights.csv"
    weights = np.arange(model.rank) - 3.25
    if form == "npy":
        np.save(path := path.with_suffix(".npy"), weights)
    elif form == "semicolons":
        path.write_text(";".join(map(str, weights)).replace(".", ","))
    elif form == "shuffled":
        header = ",".join(f"PC{n}" for n in range(model.rank, 0, -1))
        np.savetxt(path, [weights[::-1]], delimiter=",", header=header, comments="")
    else:
        rows = weights if form == "column" else [weights]
        np.savetxt(path, rows, delimiter=" " if form == "spaces" else ",")
    assert np.array_equal(model.load(path).weights, [weights])


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("render --face 1 -o a.png", "Name a model"),
        ("render --model nope --face 1 -o a.png", "no model 'nope'"),
        ("render --model orl --face 0 -o a.png", "no face 0"),
        ("render --model orl --eigenvector 100 -o a.png", "1 to 99"),
        ("render --model orl --weights short.csv -o a.png", "99 eigenvectors, but 3"),
        ("render --model orl --weights nan.csv -o a.png", "line 1"),
        ("render --model orl --weights none.csv -o a.png", "no file none.csv"),
        ("render --model orl --average -o a.jpg", ".png"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(eigenloom, capsys, tmp_path, line, cause):
    (tmp_path / "short.csv").write_text("1,2,3")
    (tmp_path / "nan.csv").write_text("1," * 98 + "nan")
    assert eigenloom(line) == 1
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message
    assert listed(".") == ["nan.csv", "short.csv"]


def test_an_invitation_in_the_wrong_place_is_not_echoed(run):
    result = run("eigenloom", "models", "a", "eigenloom://elt_0123456789abcdef@localhost:1/abc")
    assert result.returncode == 2
    assert "0123456789abcdef" not in result.stderr


def test_no_server_at_the_address_gets_one_line(run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = run("eigenloom", "models", f"127.0.0.1:{closed.getsockname()[1]}")
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "No Eigenloom server answers at 127.0.0.1" in message


def test_a_port_in_use_gets_one_line(run, address, model_folder):
    result = run("eigenloom-server", "serve", model_folder, "--listen", address)
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert f"Cannot listen on {address}" in message
    assert "already in use" in message or sys.platform == "win32"  # which has its own words


def test_a_model_file_that_is_cut_short_gets_one_line(run, model_folder, tmp_path):
    (tmp_path / "cut.safetensors").write_bytes((model_folder / "orl.safetensors").read_bytes()[:-9])
    result = run("eigenloom-server", "serve", tmp_path / "cut.safetensors", "--listen", ":0")
    (message,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "cut short" in message


def test_a_proxy_setting_does_not_divert_loopback(run, address):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        environment = {**os.environ, "http_proxy": proxy, "no_proxy": ""}
        assert "paper" in run("eigenloom", "models", address, env=environment).stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows terminates without a signal")
def test_a_signal_stops_the_server_quietly(model_folder):
    with ServerProcess(model_folder, stderr=subprocess.PIPE) as server:
        server.process.terminate()
        assert server.process.wait(30) == 0
        assert "Traceback" not in server.process.stderr.read()


def test_the_client_imports_nothing_of_the_server():
    commands = ", ".join(f"eigenloom.client.commands.{name}" for name in COMMANDS["eigenloom"])
    code = f"import sys, {commands}, eigenloom.client.window; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "eigenloom.client.model" in loaded
    assert not loaded & {"eigenloom.server", "scipy", "safetensors", "cv2", "threadpoolctl"}


def test_the_demo_saves_the_figures_where_there_is_no_display(run, tmp_path):
    hidden = {"DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER"}
    environment = {name: value for name, value in os.environ.items() if name not in hidden}
    environment |= {"EIGENLOOM_CACHE": str(tmp_path / "cache"), "SDL_VIDEODRIVER": "dummy"}
    result = run("eigenloom", "demo", cwd=tmp_path, env=environment)
    assert result.returncode == 0, result.stderr
    assert "Serving orl-autoassociator, orl-pca" in result.stdout
    assert "Olivetti" in result.stdout
    figures = sorted((tmp_path / "eigenloom-figures").glob("*.png"))
    assert len({read(path).tobytes() for path in figures}) == 3
    assert all(str(path) in result.stdout for path in figures)
