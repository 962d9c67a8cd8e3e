"""Whole studies, answered from the pictures of a real server, and what their analyses say."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from eigenloom.client import InvalidInputError, ModelMismatchError, connect
from eigenloom.client.commands import main
from eigenloom.client.experiments.stimuli import Finish, load_axis, save_axis
from eigenloom.client.experiments.studies import (
    Composite,
    Findings,
    Ratings,
    ReverseCorrelation,
    Simulated,
    Staircases,
    Study,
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
    template = record.truth["template"]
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
    assert table(tmp_path / "out/group.csv")[0]["axis_name"] == "'=brightness (simulated)"
    trials = table(tmp_path / "out/trials.csv")
    for row in table(tmp_path / "out/faces.csv"):
        given = [int(trial["choice"]) for trial in trials if trial["face"] == row["face"]]
        assert float(row["mean"]) == pytest.approx(np.mean(given))
        assert float(row["sd"]) == pytest.approx(np.std(given, ddof=1))
    for row in findings.tables["participants"]:
        given = [int(t["choice"]) for t in trials if t["participant"] == row["participant"]]
        assert (row["mean"], row["sd"]) == pytest.approx((np.mean(given), np.std(given, ddof=1)))


def test_simulated_ratings_are_scored_against_the_template_and_stay_marked(
    small, server, tmp_path, capsys
):
    template = small.average + small.deviations * (np.arange(small.rank) < 2) * 2
    for name, noise in (("p1", 0.1), ("p2", 0.2)):
        observer = Simulated(template=template, noise=noise)
        run_study(small, Ratings(random_faces=150), name, tmp_path, observer=observer)
    findings = analyse(small, tmp_path)
    assert analyse(small, sorted(tmp_path.glob("*.jsonl"))).summary == findings.summary
    for row in findings.tables["participants"] + findings.tables["group"]:
        assert row["template_r"] > 0.8
    assert "differ in noise, and" in str(findings)
    assert "end of the scale" not in str(findings)
    at = ["--server", server.address]
    assert not main(["analyze", str(tmp_path), *at])
    axis, out = tmp_path / "analysis/axis.json", tmp_path / "set"
    assert not main(["stimuli", "axis", str(axis), "-o", str(out), "--model", small.name, *at])
    assert "rating (simulated)" in (out / "manifest.json").read_text("ascii")


def test_ratings_that_a_script_gives_off_the_scale_are_counted(small):
    record = run_study(small, Ratings(random_faces=10), observer=np.mean)
    assert "100% of the ratings are at an end of the scale." in analyse(small, record).summary


def test_an_observer_in_the_wrong_place_or_without_brackets_is_explained(small):
    for misplaced in ([Simulated()], ["p1", np.mean]):
        with pytest.raises(InvalidInputError, match="Write observer="):
            run_study(small, Ratings(), *misplaced)
    with pytest.raises(InvalidInputError, match=r"Write Simulated\(\)"):
        run_study(small, Ratings(), observer=Simulated)
    with pytest.raises(InvalidInputError, match=r"Write Ratings\(\)"):
        run_study(small, Ratings, observer=Simulated())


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
    answers = list(range(design.faces_shown))
    with pytest.raises(IndexError):
        run_study(small, design, "p1", tmp_path, observer=lambda picture: answers.pop())
    findings = analyse(small, read_records(tmp_path))
    assert "Unfinished, and included: p1 (1 trials)." in findings.summary
    assert not findings.tables["participants"][0].get("informative")


def test_a_saved_axis_serves_a_script_a_set_and_a_study(address, small, model, tmp_path):
    middle = small.render(small.average).mean()
    record = run_study(
        small, Ratings(), "p1", tmp_path, observer=lambda p: 4 + (p.mean() - middle) / 5
    )
    findings, path = analyse(small, [record]), tmp_path / "out/axis.json"
    findings.save(path.parent)
    direction, loaded = findings.axis.direction, load_axis(small, path)
    assert str(loaded) == str(findings.axis)
    assert np.array_equal(loaded.at(2), findings.axis.at(2))
    command = ["stimuli", "axis", str(path), "--sd", "2", "-o", str(tmp_path / "set")]
    assert not main([*command, "--server", address, "--model", "colour"])
    (stimulus,) = json.loads((tmp_path / "set/manifest.json").read_bytes())["stimuli"]
    assert stimulus["weights"] == pytest.approx(small.average + 2 * direction, abs=1e-3)
    study = Study(Staircases(axis="out/axis.json", labels=["A", "B"], trials=4), folder=tmp_path)
    trial = run_study(small, study, "p1", tmp_path / "next", observer=np.mean).entries[0].trial
    expected = small.average + trial.condition["level"] * direction
    assert trial.weights[0] == pytest.approx(expected, abs=1e-3)
    with pytest.raises(ModelMismatchError, match="an axis of the model 'colour'"):
        load_axis(model, path)
    save_axis(small, replace(loaded, direction=direction[:3]), path)
    with pytest.raises(InvalidInputError, match="damaged"):
        load_axis(small, path)


def test_a_new_analysis_replaces_the_last_and_nothing_else(small, tmp_path):
    def files():
        return {p.relative_to(tmp_path).as_posix() for p in tmp_path.rglob("*") if p.is_file()}

    Findings(small, tables={"group": [{"n": 1}]}, faces={"p2": small.average}).save(tmp_path)
    for name in ("faces/mine.png", "participants.csv"):
        (tmp_path / name).write_text("mine")
    before = files()
    with pytest.raises(InvalidInputError, match=r"participants.csv is in the way"):
        Findings(small, tables={"participants": [{"n": 1}]}).save(tmp_path)
    assert files() == before
    Findings(small).save(tmp_path)
    assert files() == {"analysis.json", "summary.txt", "faces/mine.png", "participants.csv"}
    assert (tmp_path / "participants.csv").read_text() == "mine"
    listing = tmp_path / "analysis.json"
    listing.write_text(listing.read_text().replace("summary.txt", "../summary.txt"))
    with pytest.raises(InvalidInputError, match="damaged"):
        Findings(small).save(tmp_path)


@pytest.mark.parametrize(
    ("design", "columns"),
    [
        (Staircases(morph=[1, 12], labels=["A", "B"], trials=32), ["pse", "pse_sd", "jnd"]),
        (Composite(rounds=2, faces=3), ["median_ratio"]),
        (ReverseCorrelation(trials=8, eigenvectors="1-3"), []),
    ],
    ids=["staircases", "composite", "reverse_correlation"],
)
def test_repeating_a_run_gives_a_participant_no_more_say(small, tmp_path, design, columns):
    first, other = (run_study(small, design, p, tmp_path, observer=Simulated()) for p in NAMES[:2])
    again = replace(first, header=replace(first.header, run=2))
    once, twice = analyse(small, [first, other]), analyse(small, [first, again, other])
    (expected,), (group,) = once.tables["group"], twice.tables["group"]
    assert (group["participants"], group["runs"]) == (2, 3)
    assert [group[name] for name in columns] == pytest.approx([expected[name] for name in columns])
    assert twice.faces.get("group") == pytest.approx(once.faces.get("group"))


def test_a_finish_is_refused_for_a_late_trial_but_never_once_a_study_has_begun(model, tmp_path):
    finish, seen = Finish(mask="oval", luminance=128, contrast=68), []
    study = Study(ReverseCorrelation(trials=26, strength=1), finish=finish)
    # Just one face is clipped by over 10%: p2's last.
    with pytest.raises(InvalidInputError, match=r"\[finish\] .* 10\.3% of the face"):
        run_study(model, study, "p2", tmp_path, observer=np.mean)
    assert not list(tmp_path.iterdir())
    run_study(model, study, "p3", tmp_path, observer=np.mean)
    run_study(model, study, "p2", tmp_path, observer=lambda picture: seen.append(picture) or 0)
    findings = analyse(model, read_records(tmp_path))
    (row,) = (row for row in findings.tables["trials"] if not row["matched"])
    assert (row["participant"], row["trial"]) == ("p2", 26)
    inside = seen[-1][finish.opacity(model.shape) == 1]
    assert [row["luminance_2"], row["contrast_2"]] == pytest.approx([inside.mean(), inside.std()])
    assert row["clipped_2"] == pytest.approx(np.isin(inside, [0, 255]).mean(), abs=0.005)
    assert any("included: p2 (1)" in line for line in findings.summary)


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
