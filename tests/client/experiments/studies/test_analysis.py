"""Whole studies, answered from the pictures of a real server, and what their analyses say."""

import csv
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from eigenloom.client import connect
from eigenloom.client.experiments.studies import (
    Composite,
    Ratings,
    ReverseCorrelation,
    Simulated,
    Staircases,
    analyse,
    read_records,
    run_study,
)

NAMES = [f"p{n}" for n in range(1, 13)]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_twelve_classification_images_each_carry_the_right_name(small, tmp_path):
    design, templates = ReverseCorrelation(trials=40, eigenvectors="1-3"), {}
    # The corners of an icosahedron: no two templates are within 63 degrees.
    corners = [np.roll([0, a, b], n) for n in range(3) for a in (-1, 1) for b in (-1.618, 1.618)]
    for name, corner in zip(NAMES, corners, strict=True):
        templates[name] = np.pad(corner, (0, small.rank - 3))
        high, low = small.render([100 * templates[name], -100 * templates[name]]).astype(float)
        run_study(small, design, name, tmp_path, observer=lambda p, f=high - low: np.sum(p * f))
    analyse(small, read_records(tmp_path)).save(tmp_path / "out")
    assert [row["participant"] for row in table(tmp_path / "out/participants.csv")] == NAMES
    listed = small.load(tmp_path / "out/weights.csv")
    for name in NAMES:
        image = small.load(tmp_path / f"out/faces/{name}-run1.png").weights[0]
        assert max(NAMES, key=lambda other: templates[other] @ image) == name
        assert listed.weights[listed.names.index(f"{name}-run1")] == pytest.approx(image)


def test_a_simulated_observer_has_the_internal_noise_that_was_asked_for(model, tmp_path):
    record = run_study(model, ReverseCorrelation(trials=400), "p1", tmp_path, observer=Simulated())
    template = np.array(record.header.observer["truth"]["template"])
    agreed = [np.argmax(t.weights @ template) + 1 == a.choice for t, a, *_ in record.entries]
    # With equal noises, a choice follows the template with probability 1 - atan(1) / pi.
    assert np.mean(agreed) == pytest.approx(0.75, abs=0.05)
    (row,) = analyse(model, [record]).tables["participants"]
    assert row["informative"]
    assert row["template_r"] == pytest.approx((1 + np.pi * 99 / 400) ** -0.5, abs=0.1)


def test_ratings_become_the_axis_that_the_raters_used(small, tmp_path):
    design = Ratings(random_faces=40, name="=brightness")
    middle = small.render(small.average).mean()
    for name, slope in (("p1", 0.2), ("p2", 0.3), ("contrary", -0.1)):
        run_study(
            small, design, name, tmp_path, observer=lambda p, s=slope: 4 + s * (p.mean() - middle)
        )
    findings = analyse(small, read_records(tmp_path))
    assert findings.axis.above_chance
    dark, light = small.render(findings.axis.at([-2, 2])).mean(axis=(1, 2, 3))
    assert light > dark + 10
    agreement = {
        row["participant"]: row["r_with_others"] for row in findings.tables["participants"]
    }
    assert agreement["contrary"] < -0.7 < 0.7 < agreement["p1"]
    findings.save(tmp_path / "out")
    assert table(tmp_path / "out/group.csv")[0]["axis_name"] == "'=brightness"
    trials = table(tmp_path / "out/trials.csv")
    for row in table(tmp_path / "out/faces.csv"):
        given = [int(trial["choice"]) for trial in trials if trial["face"] == row["face"]]
        assert float(row["mean"]) == pytest.approx(np.mean(given))


def test_staircases_find_each_persons_boundary_and_none_for_a_guesser(server, tmp_path):
    model = server.model("paper")
    design = Staircases(morph=[1, 12], labels=["A", "B"], trials=60)
    observers = {"p2": Simulated(pse=0.3), "p10": Simulated(pse=0.7), "p11": Simulated(guessing=1)}
    for name, observer in observers.items():
        run_study(model, design, name, tmp_path, observer=observer)
    findings = analyse(model, read_records(tmp_path))
    found = {row["participant"]: row["pse"] for row in findings.tables["participants"]}
    assert found == pytest.approx({"p2": 0.3, "p10": 0.7, "p11": None}, abs=0.05)
    assert findings.tables["group"][0]["runs"] == 2


def test_a_composite_is_scored_by_its_picture(small, tmp_path):
    record = run_study(small, Composite(target=12, rounds=10), "p1", tmp_path, observer=Simulated())
    findings = analyse(small, [record])
    faces = [findings.faces["p1-run1"], small.average, small.profile(12)]
    composite, average, target = small.render(faces).astype(float)
    ratio = np.linalg.norm(composite - target) / np.linalg.norm(average - target)
    assert findings.tables["participants"][0]["ratio"] == pytest.approx(ratio, abs=0.001)
    assert ratio < 0.6


@pytest.mark.parametrize(
    "design",
    [Ratings(), ReverseCorrelation(), Staircases(morph=[1, 2], labels=["A", "B"]), Composite()],
    ids=lambda design: design.kind,
)
def test_a_run_of_one_trial_is_analysed_and_called_unfinished(small, tmp_path, design):
    answers = iter(range(design.faces_shown))
    with pytest.raises(StopIteration):
        run_study(small, design, "p1", tmp_path, observer=lambda picture: next(answers))
    findings = analyse(small, read_records(tmp_path))
    assert "Unfinished, and included: p1 (1 trials)." in findings.summary
    assert not findings.tables["participants"][0].get("informative")


def test_thirty_participants_at_once_answer_as_they_would_alone(address, small, tmp_path):
    design = ReverseCorrelation(trials=4, eigenvectors="1-2")

    def participate(name):
        with connect(address) as server:
            run_study(server.model("colour"), design, name, tmp_path / "all", observer=Simulated())

    names = [f"p{n}" for n in range(1, 31)]
    with ThreadPoolExecutor(30) as pool:
        list(pool.map(participate, names))
    records = read_records(tmp_path / "all")
    assert [record.header.participant for record in records if record.complete] == names
    assert len({str(record.header.observer["truth"]) for record in records}) == 30
    for record in records[::10]:
        alone = run_study(small, design, record.header.participant, tmp_path, observer=Simulated())
        assert [entry.answer for entry in alone.entries] == [e.answer for e in record.entries]
