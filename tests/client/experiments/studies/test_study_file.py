import pytest

from eigenloom.client import EigenloomError
from eigenloom.client.experiments.studies import Study, run_study

PAIRS = 'procedure = "reverse_correlation"\n'
STAIRS = 'procedure = "staircases"\n[design]\nlabels = ["A", "B"]\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", ["procedure is missing", "'ratings'", "'composite'"]),
        ('procedure = ["ratings"]', ["procedure is ['ratings']", "'staircases'"]),
        ("procedure = ratings", ["line 1", "quotation marks"]),
        (PAIRS + "version = 2", ["version is 2", "upgrade"]),
        (PAIRS + "trials = 10", ["'trials'", "under [design]"]),
        (PAIRS + "design = 3", ["write [design]"]),
        (PAIRS + "[design]\ntrails = 10", ["'trails'", "Did you mean trials?", "strength"]),
        (PAIRS + "[design]\ntrials = 0", ["[design] trials is 0", "1 to 100000"]),
        (PAIRS + "[design]\ntrials = true", ["trials is True", "whole number"]),
        (PAIRS + "[design]\nstrength = nan", ["strength is nan", "0.05 to 3"]),
        (PAIRS + '[design]\nnoise = "pink"', ["noise is 'pink'", "'equal', 'deviations'"]),
        (PAIRS + "[design]\nbase = 401", ["[design] base", "1 to 400"]),
        (PAIRS + '[design]\neigenvectors = "1-500"', ["[design] eigenvectors", "1 to 99"]),
        (PAIRS + "[timing]\nexposure_ms = 0.2", ["[timing] exposure_ms is 0.2", "from 4"]),
        (PAIRS + '[finish]\nmask = "round"', ["[finish] mask", "oval"]),
        (PAIRS + "[finish]\nluminance = 250\ncontrast = 120", ["[finish]", "contrast"]),
        (PAIRS + "[observer]\npse = 0.5", ["[observer] pse", "reverse_correlation"]),
        (PAIRS + '[observer]\ntemplate = "average"', ["[observer] template", "another face"]),
        (STAIRS, ["morph or axis"]),
        (STAIRS + "morph = [1, 1]", ["[design] morph", "same face"]),
        (STAIRS + "morph = [1, 2]\nlevels = [1, 0]", ["levels", "lower one first"]),
        (STAIRS + "morph = [1, 2]\nstep = 5", ["step is 5", "0.001 to 0.25"]),
        (STAIRS + 'axis = "age"', ["[design] axis", "age"]),
        ('procedure = "staircases"\n[design]\nmorph = [1, 2]', ["labels is missing", "list of 2"]),
    ],
)
def test_a_mistake_is_named_with_what_is_valid_before_any_trial(model, tmp_path, text, words):
    path = tmp_path / "study.toml"
    path.write_text(text)

    def start():
        study = Study.load(path)
        run_study(model, study, "p1", tmp_path / "records", observer=study.observer)

    with pytest.raises(EigenloomError) as caught:
        start()
    assert all(word in str(caught.value) for word in words), caught.value
    assert not (tmp_path / "records").exists()


def test_a_file_from_notepad_is_the_same_study(tmp_path):
    text = PAIRS + 'instructions = """\nChoisissez le plus âgé.\n\nMerci."""\n'
    (tmp_path / "plain.toml").write_bytes(text.encode())
    (tmp_path / "notepad.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert Study.load(tmp_path / "plain.toml") == Study.load(tmp_path / "notepad.toml")
    (tmp_path / "old.toml").write_bytes(text.encode("cp1252"))
    with pytest.raises(EigenloomError, match="Save it as UTF-8"):
        Study.load(tmp_path / "old.toml")


def test_files_are_found_beside_the_study(model, tmp_path):
    model.save(tmp_path / "base.png", model.profile(7))
    (tmp_path / "study.toml").write_text(PAIRS + '[design]\nbase = "base.png"\ntrials = 1')
    record = run_study(model, Study.load(tmp_path / "study.toml"), "p1", tmp_path, observer=len)
    assert record.entries[0].trial.weights.mean(axis=0) == pytest.approx(model.profile(7), abs=0.01)
