import json
import shutil

import pytest

from eigenloom.server.analysis import options as evaluation_options
from eigenloom.server.commands import main


@pytest.fixture
def photos(tmp_path, data):
    for person in range(1, 5):
        (tmp_path / f"subject{person}").mkdir()
        for n in range(1, 5):
            shutil.copyfile(data / f"orl/s{person}/{n}.pgm", tmp_path / f"subject{person}/{n}.pgm")
    return tmp_path


@pytest.fixture
def evaluate(photos, capsys):
    def evaluate(options):
        status = main(["evaluate", str(photos), "--align=none", *options.split()])
        return status, *capsys.readouterr()

    return evaluate


def test_the_program_prints_only_json_with_the_reference_count(run, data):
    options = "--align none --learn-first 5 --eigenvectors 1-40 --json"
    result = json.loads(run("eigenloom-server", "evaluate", data / "orl", *options.split()).stdout)
    assert (result["errors"], result["tested"], len(result["mistakes"])) == (23, 200, 23)
    assert all(not each["face"].startswith(f"{each['taken_for']}/") for each in result["mistakes"])


def test_a_seed_decides_the_splits_and_another_shares_none(evaluate):
    first, again, other = (json.loads(evaluate(f"--json --seed {seed}")[1]) for seed in (3, 3, 4))
    assert first == again
    assert first["tested"] == 10 * 8
    assert not {s["rmse"] for s in first["splits"]} & {s["rmse"] for s in other["splits"]}


def test_a_duplicate_is_named_only_where_it_lies_across_a_split(evaluate, photos):
    shutil.copyfile(photos / "subject2/1.pgm", photos / "subject2/2.pgm")
    _, out, err = evaluate("--leave-one-out")
    assert "errors of 16" in out
    assert "flatters the result: subject2/1 = subject2/2." in err
    assert "errors of 14." in err
    assert "Warning" not in evaluate("--learn-first 2")[2]


def test_with_one_face_a_person_only_reconstruction_is_measured(evaluate):
    status, out, _ = evaluate("--person file --folds 4")
    assert status == 0
    assert "not tested" in out
    assert "RMSE on held-out faces" in out


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--method lda", "no method 'lda'"),
        ("--eigenvectors 5", 'first 5 eigenvectors write "1-5"'),
        ("--folds 1", "2 or more"),
        ("--folds 17", "there are 16 faces"),
        ("--learn 16", "leaves none"),
        ("--learn-each 4", "no person has more than 4"),
        ("--eigenvectors 4-33", "give only 7 eigenvectors"),
        ("--eigenvectors 9-2", "runs backwards"),
        ("--leave-one-out --splits 3", "does nothing"),
        ("--fisherfaces --method autoassociator", "built on --method pca"),
    ],
)
def test_what_cannot_be_done_is_refused_in_a_line(evaluate, options, said):
    status, out, err = evaluate(options)
    assert (status, out) == (1, "")
    assert said in err.splitlines()[-1]


def test_too_many_photographs_are_refused_before_they_are_read(evaluate, photos, monkeypatch):
    monkeypatch.setattr(evaluation_options, "MOST_FACES", 16)
    (photos / "subject1/5.pgm").write_bytes(b"damaged")
    assert "holds 17 photographs" in evaluate("")[2]
