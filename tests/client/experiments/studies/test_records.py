import json
from dataclasses import replace

import numpy as np
import pytest

from eigenloom.client import InvalidInputError, ModelMismatchError
from eigenloom.client.experiments.studies import (
    Composite,
    Ratings,
    ReverseCorrelation,
    Simulated,
    Staircases,
    Study,
    analyse,
    read_record,
    read_records,
    run_study,
)
from eigenloom.client.experiments.studies.procedures.belief import Belief
from eigenloom.client.experiments.studies.recording import recording

PAIRS = ReverseCorrelation(trials=6)
DESIGNS = [
    PAIRS,
    Ratings(faces=[1, 2, 3], repeats=2),
    Staircases(morph=[1, 12], labels=["A", "B"], trials=12),
    Composite(rounds=5, faces=4),
]


def substance(record):
    return [
        (trial.number, trial.seed, trial.weights.tolist(), trial.condition, answer.choice)
        for trial, answer, *_ in record.entries
    ]


def cut(record, trials):
    lines = record.path.read_bytes().splitlines(keepends=True)
    record.path.write_bytes(b"".join(lines[: 2 + trials]))


def rewrite(record, edit):
    lines = list(map(json.loads, record.path.read_text().splitlines()))
    edit(lines[2:])
    record.path.write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.kind)
def test_a_record_cut_off_anywhere_resumes_to_the_same_trials(small, tmp_path, design):
    whole = run_study(small, design, "p1", tmp_path, observer=Simulated())
    content = whole.path.read_bytes()
    ends = [at + 1 for at, byte in enumerate(content) if byte == ord("\n")]
    for size in (ends[0], ends[1] - 9, ends[3] - 1, ends[4], ends[-1] - 2):
        whole.path.write_bytes(content[:size])
        run_study(small, design, "p1", tmp_path, observer=Simulated())
        assert substance(read_record(whole.path)) == substance(whole)


@pytest.mark.parametrize("design", DESIGNS, ids=lambda design: design.kind)
def test_a_run_with_no_folder_is_the_same_run_and_writes_nothing(
    small, tmp_path, monkeypatch, design
):
    monkeypatch.chdir(tmp_path)
    held = run_study(small, design, observer=Simulated())
    assert not list(tmp_path.iterdir())
    stored = read_record(run_study(small, design, "p1", tmp_path, observer=Simulated()).path)
    assert substance(held) == substance(stored)
    assert str(analyse(small, held)) == str(analyse(small, stored))


def test_a_record_that_notepad_saved_again_is_the_same_record(small, tmp_path):
    record = run_study(small, DESIGNS[1], "zoë", tmp_path, observer=Simulated())
    record.path.write_text(record.path.read_text("ascii"), "utf-8-sig", newline="\r\n")
    assert substance(read_record(record.path)) == substance(record)


def test_a_person_is_never_run_without_a_folder(small):
    with pytest.raises(InvalidInputError, match="must be kept"):
        run_study(small, PAIRS)


def test_the_first_trials_of_a_run_are_analysed_as_a_shorter_run_is(small):
    long, short = (
        run_study(small, ReverseCorrelation(trials=trials), observer=Simulated())
        for trials in (300, 20)
    )
    expected = analyse(small, short).faces["group"]
    assert analyse(small, long.first(20)).faces["group"] == pytest.approx(expected)


def test_each_trial_is_on_disk_before_the_next_is_seen(small, tmp_path):
    path, seen = tmp_path / "p1-run1.jsonl", []

    def observer(picture):
        seen.append((len(read_record(path).entries), picture))
        return 2

    run_study(small, Ratings(random_faces=4), "p1", tmp_path, observer=observer)
    assert [count for count, _ in seen] == [0, 1, 2, 3]
    lines = [json.loads(line) for line in path.read_text().splitlines()[2:]]
    for line, (_, picture) in zip(lines, seen, strict=True):
        assert (line["model_hash"], line["choice"]) == (small.hash, 2)
        assert np.array_equal(small.render(line["weights"])[0], picture)
    assert len({line["seed"] for line in lines}) == 4


def test_a_run_with_no_trials_binds_no_one_and_counts_for_nothing(small, tmp_path):
    longer = replace(PAIRS, trials=7)
    for name in ("p1", "p2"):
        cut(empty := run_study(small, PAIRS, name, tmp_path, observer=np.mean), 0)
    # Someone who is still reading the instructions is about to have trials.
    with recording(tmp_path, empty.header), pytest.raises(InvalidInputError, match="trials was 6"):
        run_study(small, longer, "p3", tmp_path, observer=np.mean)
    assert len(run_study(small, longer, "p2", tmp_path, observer=np.mean).entries) == 7
    with pytest.raises(InvalidInputError, match="trials was 7"):
        run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)
    summary = analyse(small, read_records(tmp_path)).summary
    assert "Participants: 1. Trials: 7." in summary[0]
    assert "Left out, with no trials: p1." in summary


def test_a_second_run_never_touches_the_first(small, tmp_path):
    first = run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)
    content = first.path.read_bytes()
    with pytest.raises(InvalidInputError, match=r"already finished.*--run 2"):
        run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)
    with pytest.raises(InvalidInputError, match="already has a participant p1"):
        run_study(small, PAIRS, "P1", tmp_path, observer=np.mean)
    second = run_study(small, PAIRS, "p1", tmp_path, observer=np.mean, run=2)
    assert first.path.read_bytes() == content
    assert substance(second)[0] != substance(first)[0]


@pytest.mark.parametrize("participant", ["p1", "newcomer"])
def test_another_model_study_or_observer_is_refused(small, model, tmp_path, participant):
    record = run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)
    cut(record, 3)
    content = record.path.read_bytes()
    with pytest.raises(ModelMismatchError, match="'colour'"):
        run_study(model, PAIRS, participant, tmp_path, observer=np.mean)
    for study, observer, words in (
        (replace(PAIRS, trials=7), np.mean, r"\[design\] trials was 6, and is now 7"),
        (Study(PAIRS, question="Older?"), np.mean, "question was not given"),
        (PAIRS, Simulated(), 'observer was "script"'),
    ):
        with pytest.raises(InvalidInputError, match=words):
            run_study(small, study, participant, tmp_path, observer=observer)
    assert [path.read_bytes() for path in tmp_path.glob("*.jsonl")] == [content]


def test_a_changed_file_of_weights_is_a_changed_study(small, tmp_path):
    design = replace(PAIRS, base=str(tmp_path / "base.png"))
    small.save(design.base, small.profile(1))
    cut(run_study(small, design, "p1", tmp_path, observer=np.mean), 3)
    small.save(design.base, small.profile(2))
    with pytest.raises(InvalidInputError, match="base have changed"):
        run_study(small, design, "p1", tmp_path, observer=np.mean)


def test_two_programs_cannot_run_one_participant(small, tmp_path):
    def intruder(picture):
        return run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)

    with pytest.raises(InvalidInputError, match="Another program"):
        run_study(small, PAIRS, "p1", tmp_path, observer=intruder)


@pytest.mark.parametrize("name", ["../p1", "", "=1+1", "-p", "a/b", "p1\n", "x" * 41])
def test_a_name_is_no_path_and_no_formula(small, tmp_path, name):
    with pytest.raises(InvalidInputError, match="participant is"):
        run_study(small, PAIRS, name, tmp_path / "records", observer=np.mean)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("answer", [None, float("nan"), "left", np.ones(2)])
def test_an_observer_must_return_a_number(small, tmp_path, answer):
    with pytest.raises(InvalidInputError, match=r"trial 1 .* finite number"):
        run_study(small, PAIRS, "p1", tmp_path, observer=lambda picture: answer)


def test_an_observer_may_return_an_array_of_one_number_as_a_network_does(small):
    plain = run_study(small, PAIRS, observer=np.mean)
    boxed = run_study(small, PAIRS, observer=lambda picture: np.array([[picture.mean()]]))
    assert substance(boxed) == substance(plain)


def test_damaged_copied_and_later_records_are_refused(small, model, tmp_path):
    record = run_study(small, PAIRS, "p1", tmp_path, observer=np.mean)
    with pytest.raises(ModelMismatchError):
        analyse(model, [record])
    lines, copy = record.path.read_text().splitlines(keepends=True), tmp_path / "copy.jsonl"
    for content, words in (
        (lines, "both hold p1-run1"),
        (lines[:4] + lines[3:], "line 5, is not trial 3"),
        ([*lines[:3], "{\n", *lines[4:]], "line 4, is not trial 2"),
        ([lines[0].replace('"version": 1', '"version": 2', 1)], "later Eigenloom"),
        (["[1, 2]\n"], "not a record"),
    ):
        copy.write_text("".join(content))
        with pytest.raises(InvalidInputError, match=words):
            analyse(small, read_records(tmp_path))


def test_a_face_whose_file_name_is_not_valid_text_is_recorded_and_analysed(small, tmp_path):
    path = tmp_path / "zo\udceb.png"
    try:
        small.save(path, small.profile(2))
    except OSError:
        pytest.skip("this file system has no such names")
    run_study(small, Ratings(faces=[1, str(path)]), "p1", tmp_path, observer=lambda _: 3)
    analyse(small, read_records(tmp_path)).save(tmp_path / "out")
    assert ",zo\\udceb," in (tmp_path / "out/faces.csv").read_text()


def test_a_finished_search_is_analysed_with_no_replay_to_the_same_result(
    small, tmp_path, monkeypatch
):
    design = Composite(rounds=5, faces=4, target=3)
    record = run_study(small, design, "p1", tmp_path, observer=Simulated())
    course, guesses = design.course(record.header.materials), [small.average]
    for trial, answer, *_ in record.entries:
        course.learn(trial, answer)
        guesses.append(course.composite)
    target, *pictures = small.render([small.profile(3), *guesses]).astype(float)
    distances = [np.sqrt(np.mean((picture - target) ** 2)) for picture in pictures]
    with monkeypatch.context() as patch:
        patch.delattr(Belief, "prefer")
        kept = analyse(small, read_record(record.path))
    rewrite(record, lambda trials: trials[-1].pop("outcome"))
    for findings in (kept, analyse(small, read_record(record.path))):
        assert findings.faces["p1-run1"] == pytest.approx(guesses[-1], rel=1e-12)
        assert [row["rmse"] for row in findings.tables["rounds"]] == pytest.approx(distances, 1e-4)


def test_an_edited_search_is_never_given_the_outcome_that_was_kept(small, tmp_path):
    design = Composite(rounds=4, faces=2)
    record = run_study(small, design, "p1", tmp_path, observer=lambda _: 0)
    content, composite = record.path.read_bytes(), record.outcome()

    def edited(edit):
        record.path.write_bytes(content)
        rewrite(record, edit)
        return analyse(small, read_record(record.path)).faces["p1-run1"]

    assert edited(lambda trials: trials[-1]["outcome"]["face"].reverse()) == pytest.approx(
        composite
    )
    assert edited(lambda trials: trials[-1].update(choice=2)) != pytest.approx(composite, abs=1)
    with pytest.raises(InvalidInputError, match="trial 3 does not follow"):
        edited(lambda trials: trials[2]["weights"][0].reverse())
    with pytest.raises(InvalidInputError, match="trial 3 does not follow"):
        edited(lambda trials: trials[1].update(choice=2))
    cut(record, 3)
    with pytest.raises(InvalidInputError, match="trial 3 does not follow"):
        run_study(small, design, "p1", tmp_path, observer=lambda _: 0)


def test_a_record_that_rates_a_face_twice_in_a_block_is_not_resumed(small, tmp_path):
    design = Ratings(random_faces=4)
    cut(record := run_study(small, design, "p1", tmp_path, observer=lambda _: 3), 2)
    rewrite(record, lambda trials: trials[1].update(condition=trials[0]["condition"]))
    with pytest.raises(InvalidInputError, match="trial 2 does not follow"):
        run_study(small, design, "p1", tmp_path, observer=lambda _: 3)
