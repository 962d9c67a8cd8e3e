from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

from eigenloom.formats.parts import known_without
from eigenloom.server.analysis.detection import d_prime, hit_rates, roc_area
from eigenloom.server.analysis.intervals import Estimate
from eigenloom.server.analysis.report.content import Finding, Verdict
from eigenloom.server.analysis.report.contrasts import contrasts_of
from eigenloom.server.analysis.report.sections import (
    categories,
    damaged_keys,
    familiarity,
    other_race,
    second_eigenvector,
    single_weights,
    strangers,
)
from eigenloom.server.analysis.report.study import ReportOptions, Study
from eigenloom.server.photos.alignment.preparation import Preparation
from eigenloom.server.photos.face_set import FaceSet
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.space.science.recall import recall


def study_of(pixels, labels=None, persons=None):
    names = tuple(map(str, range(len(pixels))))
    faces = FaceSet(names, pixels, Preparation(align="none"))
    return Study(faces, Labelling(persons, labels or {}), ReportOptions(Path("faces"), splits=20))


def two_groups(sexes):
    """The first and the last 45 faces each vary about their own mean, in their own few ways."""
    random = np.random.default_rng(0)
    shared = random.normal(128, 15, 400)
    groups = [
        shared
        + random.normal(0, 14, 400)
        + random.normal(0, 3, (45, 8)) @ random.normal(size=(8, 400))
        for _ in range(2)
    ]
    pixels = (np.concatenate(groups) + random.normal(0, 4, (90, 400))).clip(0, 255)
    return study_of(pixels.astype(np.uint8).reshape(90, 20, 20), {"sex": tuple(sexes)})


@pytest.mark.parametrize("section", [second_eigenvector, categories, single_weights, other_race])
def test_a_finding_holds_for_a_planted_label_and_not_for_an_unrelated_one(section):
    (planted,) = section.measure(two_groups("f" * 45 + "m" * 45)).findings
    (unrelated,) = section.measure(two_groups("fm" * 45)).findings
    assert planted.verdict is Verdict.HOLDS
    assert unrelated.verdict in (Verdict.UNCLEAR, Verdict.FAILS)
    assert planted.result != unrelated.result


def test_familiarity_names_the_range_that_its_table_shows_to_be_best(orl_faces):
    result = familiarity.measure(study_of(orl_faces[::10, ::4, ::4]))
    name, best, _ = max(result.table.rows, key=lambda row: row[1].mean)
    assert f"highest for eigenvectors {name}, at {best.mean:.2f}" in result.findings[1].result


def test_the_damaged_keys_are_recalled_as_a_served_model_recalls_them(orl_faces):
    study = study_of(orl_faces[::10, ::4, ::4])
    model, (gallery,) = study.memory(study.splits[0]), damaged_keys.measure(study).figures
    *_, key, plain, solved = gallery.strips[1].pictures
    for picture, known in ((plain, None), (solved, known_without(key.shape, "left"))):
        expected = recall(model.space, model.eigenvalues, key[None], known=known).pictures[0]
        np.testing.assert_allclose(picture, expected, atol=0.05)


def test_known_persons_are_named_more_than_strangers_and_scrambled_faces_refused(orl_faces):
    persons = tuple(str(face // 10) for face in range(150))
    rows = strangers.measure(study_of(orl_faces[:150, ::4, ::4], persons=persons)).table.rows
    (_, _, known), (_, novel, stranger), _, (_, scrambled, _) = rows
    assert known.mean > 0.7 > 0.3 > stranger.mean
    assert novel.mean > 0.8 > 0.4 > scrambled.mean


def test_no_person_and_no_copy_lies_across_a_split(orl_faces):
    pixels, persons = orl_faces[:90, ::4, ::4].copy(), np.arange(90) // 10
    pixels[[1, 2, 3, 4]] = pixels[0]
    study = study_of(pixels, persons=tuple(map(str, persons)))
    for learned in study.splits:
        assert learned.sum() == 60
        assert not set(persons[learned]) & set(persons[~learned])
    assert all(len(set(learned[:5])) == 1 for learned in study_of(pixels).splits)


def test_a_threshold_is_the_best_of_all_that_could_be_tried():
    random = np.random.default_rng(1)
    high, everyone = np.arange(40) < 12, np.ones(40, bool)
    weights = (random.normal(size=(40, 2)) + np.outer(high, [1, -1])).round(1)
    (contrast,) = contrasts_of({"x": tuple(high * 1.0)}, np.arange(40))
    accuracies, margins = contrast.thresholds(weights, everyone)
    for column, accuracy, margin in zip(weights.T, accuracies, margins.T, strict=True):
        tried = np.array([balanced_accuracy_score(high, column > cut) for cut in set(column)])
        assert accuracy == pytest.approx(np.maximum(tried, 1 - tried).max())
        assert contrast.accuracy(margin > 0, everyone) == pytest.approx(accuracy)


def test_detection_measures_agree_with_scikit_learn_and_with_theory():
    random = np.random.default_rng(2)
    signal, noise = random.normal(1.5, 1, 600).round(2), random.normal(0, 1, 400).round(2)
    kinds, scores = np.arange(1000) < 600, np.concatenate([signal, noise])
    alarms, hits, _ = roc_curve(kinds, scores, drop_intermediate=False)
    rates = np.array([0, 0.05, 0.29, 1])
    assert np.allclose(hit_rates(signal, noise, rates), [hits[alarms <= r].max() for r in rates])
    assert roc_area(signal, noise) == pytest.approx(roc_auc_score(kinds, scores))
    assert d_prime(signal, noise) == pytest.approx(1.5, abs=0.15)


def test_only_a_whole_interval_decides_a_verdict():
    measured = Estimate.of(np.linspace(0, 1, 41))
    assert f"{measured:.1%}" == "50.0% (2.5% to 97.5%)"
    verdicts = [Verdict.above(measured, bar) for bar in (0, 0.1, 0.9, 1)]
    assert verdicts == [Verdict.HOLDS, Verdict.UNCLEAR, Verdict.UNCLEAR, Verdict.FAILS]


@pytest.mark.parametrize(
    ("cases", "verdict"),
    [
        ("HOLDS HOLDS", "HOLDS"),
        ("HOLDS FAILS", "IN_PART"),
        ("UNCLEAR FAILS", "UNCLEAR"),
        ("FAILS FAILS", "FAILS"),
    ],
)
def test_a_claim_holds_in_part_only_where_one_of_its_cases_holds(cases, verdict):
    named = {str(at): Verdict[name] for at, name in enumerate(cases.split())}
    assert Finding.of_cases("", "", named, "").verdict is Verdict[verdict]
