import csv
import random
import shutil

import numpy as np
import pytest
from PIL import Image

from eigenloom.server.commands import main
from eigenloom.server.photos import labelled_set
from eigenloom.server.space.fitting import capacity
from eigenloom.server.space.model_file import load_model


def read_csv(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.fixture
def photos(tmp_path, data):
    for person in ("s1", "s2", "s10"):
        shutil.copytree(
            data / "orl" / person, tmp_path / "photos" / person, copy_function=shutil.copyfile
        )
    return tmp_path / "photos"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "lab.safetensors"


@pytest.fixture
def train(photos, output):
    def train(*options, source=photos):
        return main(["train", str(source), "-o", str(output), "--align=none", *map(str, options)])

    return train


def test_the_programs_train_on_orl_and_write_its_tables(run, data, orl_faces, output, tmp_path):
    options = ["--align=none", "--components=10"]
    trained = run("eigenloom-server", "train", data / "orl", "-o", output, *options)
    assert (trained.returncode, trained.stderr) == (0, "")
    assert "40 persons with 10 faces each" in trained.stdout
    assert Image.open(tmp_path / "lab.faces.jpg").width > 1000

    tables = ["--eigenvalues", tmp_path / "e.csv", "--profiles", tmp_path / "p.csv"]
    described = run("eigenloom-server", "info", output, *tables)
    assert "10, holding 59.95% of the variance" in described.stdout
    eigenvalues, profiles = read_csv(tmp_path / "e.csv"), read_csv(tmp_path / "p.csv")
    assert float(eigenvalues[0]["eigenvalue"]) == pytest.approx(2823910.1, abs=0.05)
    assert float(eigenvalues[9]["cumulative_variance"]) == pytest.approx(0.5995, abs=5e-5)
    model = load_model(output)
    assert list(profiles[11].values())[:4] == ["12", "s2/2", "1", model.hash]
    weights = [[float(row[f"w{number}"]) for number in range(1, 11)] for row in profiles]
    np.testing.assert_allclose(weights, model.space.project(orl_faces), atol=0.02)
    assert np.array_equal(np.float32(weights), model.profiles)


def test_the_options_reach_the_model_and_info_shows_them(train, output, tmp_path, capsys):
    (tmp_path / "who.csv").write_text("subject;Sex;age\n1;m;20,5\n2;f;30\n10;f;NA\n")
    options = ["--method=autoassociator", "--learn=12", "--seed=4", "--levels=16", "--colour"]
    assert train(*options, "--labels", tmp_path / "who.csv") == 0
    model = load_model(output)
    pictures, _ = model.space.render(model.profiles[model.learned])
    assert pictures.shape == (12, 112, 92, 3)
    assert not (pictures % 17).any()
    assert model.labels["age"] == (20.5,) * 10 + (30,) * 10 + (None,) * 10

    capsys.readouterr()
    assert main(["info", str(output)]) == 0
    shown = capsys.readouterr().out
    for fact in ("12 learned, 18 novel (seed 4)", "levels 16", "f (20), m (10)", "unknown for 10"):
        assert fact in shown


def test_the_order_of_the_files_on_disk_changes_nothing(train, photos, output, tmp_path):
    paths = sorted(photos.glob("*/*"))
    random.Random(0).shuffle(paths)
    for path in paths:
        copy = tmp_path / "shuffled" / path.relative_to(photos)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    train("--learn=20")
    first = output.read_bytes()
    output.unlink()
    train("--learn=20", source=tmp_path / "shuffled")
    assert output.read_bytes() == first


def test_an_inexact_solver_says_so_with_its_error(monkeypatch, train, data, capsys):
    monkeypatch.setattr(capacity, "is_exact", lambda *_: False)
    assert train("--components=3", "--size=23x28", source=data / "orl") == 0
    assert "not exact (block Krylov); each eigenvalue is within 0.0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("sizes", "message"),
    [
        ([], "no photographs"),
        ([(9, 9)], "at least 2 faces"),
        ([(9, 9)] * 3, "identical"),
        ([(9, 9), (9, 9), (9, 8)], "2.png is 9 x 8"),
    ],
)
def test_a_bad_folder_gets_one_line_and_leaves_the_earlier_model(
    train, output, tmp_path, capsys, sizes, message
):
    (tmp_path / "bad").mkdir()
    for at, size in enumerate(sizes):
        Image.new("L", size, 90).save(tmp_path / "bad" / f"{at}.png")
    output.write_bytes(b"earlier")
    assert train("--overwrite", source=tmp_path / "bad") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert output.read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--labels=absent.csv"], "no table at absent.csv"),
        (["--labels=other.csv"], "names none of the faces"),
        (["--person=who"], "--person is 'who'"),
        (["--learn=31"], "only 30 faces"),
        (["--components=30"], "at most 29"),
        (["--variance=95"], "such as 0.95"),
        (["-o", "other.csv"], "other.safetensors"),
        ([], "GB is free. Pass --components"),
    ],
)
def test_cheap_mistakes_are_caught_before_the_photographs_are_loaded(
    monkeypatch, train, tmp_path, capsys, options, message
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(labelled_set, "load_listed", lambda *_: pytest.fail("they were loaded"))
    if not options:
        monkeypatch.setattr(capacity, "available_bytes", lambda: 10**6)
    (tmp_path / "other.csv").write_text("name,sex\nanna,f\n")
    assert train(*options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_a_model_and_its_sheet_are_replaced_only_when_asked(train, output, monkeypatch, capsys):
    assert train("--components=3") == 0
    files = (output, output.with_suffix(".faces.jpg"))
    earlier = [path.read_bytes() for path in files]
    with monkeypatch.context() as patch:
        patch.setattr(labelled_set, "load_listed", lambda *_: pytest.fail("they were loaded"))
        assert train("--levels=2") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert f"{output} already exists" in line
    assert "--overwrite" in line
    assert [path.read_bytes() for path in files] == earlier
    assert train("--overwrite") == 0
    assert load_model(output).space.rank == 29


def test_a_model_that_appears_during_the_training_is_kept(train, output, monkeypatch):
    load = labelled_set.load_listed

    def load_beside_another_training(*arguments):
        output.write_bytes(b"the other's")
        return load(*arguments)

    monkeypatch.setattr(labelled_set, "load_listed", load_beside_another_training)
    assert train() == 1
    assert output.read_bytes() == b"the other's"


def test_info_will_not_write_a_table_over_the_model(train, output):
    train()
    assert main(["info", str(output), "--profiles", str(output)]) == 1
    assert load_model(output).space.rank == 29
