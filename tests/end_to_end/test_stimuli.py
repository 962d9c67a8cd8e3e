import json

import numpy as np
import pytest
from PIL import Image

from eigenloom.client.commands import main


@pytest.fixture
def eigenloom(address, monkeypatch, tmp_path, capsys):
    """Run a command line in this process, and return its status and all that it printed."""
    monkeypatch.setenv("EIGENLOOM_SERVER", address)
    monkeypatch.chdir(tmp_path)
    return lambda line: (main(line.split()), "".join(capsys.readouterr()))


def test_a_finished_continuum_verifies_until_a_file_is_changed(run, address, tmp_path):
    options = "--mask oval --background 90 --luminance 110 --contrast 25 --size 64x80 --animation"
    line = f"stimuli continuum s1/1 12 --steps 11 --model orl --server {address} {options} -o"
    assert main([*line.split(), str(tmp_path)]) == 0
    files = sorted(tmp_path.glob("images/*.png"))
    images = np.stack([np.asarray(Image.open(file)) for file in files])
    assert images.shape == (11, 80, 64)
    assert (images[:, 0, 0] == 90).all()
    inside = images[:, np.asarray(Image.open(tmp_path / "mask.png")) == 255]
    assert inside.mean(axis=1) == pytest.approx(110, abs=0.5)
    assert inside.std(axis=1) == pytest.approx(25, abs=0.5)
    assert main(["verify", str(tmp_path), "--server", address]) == 0

    files[3].write_bytes(files[4].read_bytes())
    checked = run("eigenloom", "verify", tmp_path, "--server", address)
    assert checked.returncode == 1
    assert [line.split()[0] for line in checked.stdout.splitlines()] == [f"images/{files[3].name}"]


@pytest.mark.parametrize(
    ("line", "count", "settings"),
    [
        (
            "caricature 1 2 --norm 3 --strengths -1 1.5 --only 1-9",
            4,
            {"norm": "s1/3", "only": "1-9"},
        ),
        ("eigenvector 1-2 5 --sd -2 2 --faces 4", 6, {"eigenvector": [1, 2, 5], "sds": [-2, 2]}),
        ("ranges 1 --eigenvectors 1-5 6-20 --tone stretch", 2, {"eigenvectors": ["1-5", "6-20"]}),
        ("random --count 3 --seed 2 --spread 0.5 --match --fps 5", 3, {"spread": 0.5}),
        ("table rows.csv --mask --background #203040", 2, {"file": "rows.csv"}),
    ],
)
def test_each_kind_takes_its_options(eigenloom, models, tmp_path, line, count, settings):
    np.savetxt(tmp_path / "rows.csv", models["colour"].profiles[:2], delimiter=",")
    status, output = eigenloom(f"stimuli {line} --model colour -o set")
    assert (status, output.splitlines()[0]) == (0, f"Saved {count} stimuli in set")
    manifest = json.loads((tmp_path / "set/manifest.json").read_text())
    assert settings.items() <= manifest["settings"].items()
    assert eigenloom("verify set")[0] == 0


def test_a_second_set_needs_overwrite(eigenloom):
    line = "stimuli random --count 1 --model colour -o set"
    assert eigenloom(line)[0] == 0
    status, output = eigenloom(line)
    assert status == 1
    assert "--overwrite" in output
    assert eigenloom(f"{line} --overwrite")[0] == 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stimuli random --count 1 --feather 0.2 -o set", "add --mask oval"),
        ("stimuli averages age --model orl -o set", "no label 'age'"),
        ("verify .", "no manifest.json"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(eigenloom, tmp_path, line, message):
    status, output = eigenloom(line)
    assert (status, output.count("\n")) == (1, 1)
    assert message in output
    assert not any(tmp_path.iterdir())
