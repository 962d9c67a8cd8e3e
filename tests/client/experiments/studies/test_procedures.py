"""The procedures and their statistics, against observers written here, with no server."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

from eigenloom.client.experiments.studies import Composite, Ratings, Staircases
from eigenloom.client.experiments.studies.analysis.classification import Evidence
from eigenloom.client.experiments.studies.analysis.psychometric import Tally, fit_psychometric
from eigenloom.client.experiments.studies.analysis.ratings import cronbach_alpha
from eigenloom.client.experiments.studies.procedures.belief import Belief
from eigenloom.client.experiments.studies.procedures.staircases import Staircase

LINE = {"origin": np.zeros(1), "direction": np.ones(1)}


def morph(**design):
    return Staircases(morph=[1, 2], labels=["A", "B"], **design)


@settings(max_examples=15)
@given(faces=st.integers(2, 8), repeats=st.integers(1, 3), seed=st.integers(0, 99))
def test_each_block_rates_every_face_and_none_twice_running(play, faces, repeats, seed):
    materials = {"faces": np.arange(faces)[:, None], "names": np.arange(faces).astype(str)}
    _, history = play(Ratings(repeats=repeats), materials, lambda trial: 1, seed)
    shown = [int(trial.weights[0, 0]) for trial, _ in history]
    assert (np.sort(np.reshape(shown, (repeats, faces))) == np.arange(faces)).all()
    assert all(first != second for first, second in pairwise(shown))


def test_alpha_is_the_two_way_intraclass_correlation():
    # Shrout and Fleiss (1979), Table 2, whose ICC(3, 4) is 0.91.
    table = [[9, 6, 8, 7, 10, 6], [2, 1, 4, 1, 5, 2], [5, 3, 6, 2, 6, 4], [8, 2, 8, 6, 9, 7]]
    assert cronbach_alpha(np.array(table, float)) == pytest.approx(0.91, abs=0.005)


def test_a_staircase_steps_as_worked_out_on_paper():
    staircase, levels = Staircase(10, down=2, up=1, step=1, span=(0, 10)), []
    for second in (True, True, True, False, True, True, False, False, True, True):
        staircase.answer(second)
        levels.append(staircase.level)
    assert levels == [10, 6, 6, 8, 8, 7, 8, 9, 9, 8]
    assert staircase.reversals == [6, 8, 7, 9]
    assert (staircase.estimate, round(staircase.aim, 3)) == (8, 0.707)


def test_staircases_interleave_and_recover_the_threshold_within_a_tenth(play):
    random, errors, covered = np.random.default_rng(0), [], 0
    for seed in range(16):
        pse, sd = random.uniform(0.3, 0.7), random.uniform(0.05, 0.15)

        def choose(trial, pse=pse, sd=sd):
            return 1 + int(random.normal(trial.weights[0, 0], sd) > pse)

        _, history = play(morph(), LINE, choose, seed)
        levels = np.array([trial.condition["level"] for trial, _ in history])
        fit = fit_psychometric(Tally.of(levels, np.array([c - 1.0 for _, c in history])), (0, 1))
        errors.append([fit.pse.value / pse - 1, fit.jnd.value / (stats.norm.ppf(0.75) * sd) - 1])
        covered += fit.pse.low < pse < fit.pse.high
    order = [trial.condition["staircase"] for trial, _ in history]
    assert Counter(order) == dict.fromkeys((1, 2, 3, 4), 50)
    assert len({tuple(order[at : at + 4]) for at in range(0, 200, 4)}) > 10
    assert np.abs(errors)[:, 0].mean() < 0.05
    assert abs(np.mean(errors, axis=0)[1]) < 0.1
    assert covered >= 14


def test_the_fit_agrees_with_maximum_likelihood_on_many_trials():
    levels, trials = np.linspace(-3, 3, 13), np.full(13, 3000)
    yeses = np.random.default_rng(1).binomial(
        trials, 0.02 + 0.96 * stats.norm.cdf(levels, 0.4, 0.7)
    )

    def cost(x):
        share = x[2] + (1 - 2 * x[2]) * stats.norm.cdf(levels, x[0], x[1])
        return -stats.binom.logpmf(yeses, trials, share).sum()

    pse, sd, _ = optimize.minimize(cost, [0.3, 0.8, 0.03], method="Nelder-Mead").x
    fit = fit_psychometric(Tally(levels, trials, yeses), (-3, 3))
    assert fit.pse.value == pytest.approx(pse, abs=0.005)
    assert fit.jnd.value == pytest.approx(0.6745 * sd, rel=0.02)


@pytest.mark.parametrize("yeses", [[20, 18, 9, 2, 0], [10, 12, 9, 8, 11], [0] * 5, [20] * 5])
def test_swapped_keys_guesses_and_one_key_get_no_threshold(yeses):
    tally = Tally(np.linspace(0, 1, 5), np.full(5, 20), np.array(yeses))
    assert fit_psychometric(tally, (0, 1)).problem


def recovered(template, deviations, trials, random):
    """Return r with the template of an observer whose internal noise equals the external."""
    noise = random.standard_normal((trials, len(template)))
    signal = noise * deviations @ template
    chosen = noise * np.sign(random.normal(signal, signal.std()))[:, None]
    evidence = Evidence(trials, trials, trials, chosen.sum(axis=0), np.empty(0), np.empty(0))
    return np.corrcoef(evidence.template(deviations), template)[0, 1]


def test_classification_images_near_the_template_with_either_noise(deviations):
    random = np.random.default_rng(2)
    templates, equal = deviations * random.standard_normal((8, 100)), np.ones(100)
    assert min(recovered(template, equal, 1000, random) for template in templates) >= 0.8
    assert recovered(templates[0], equal, 20_000, random) > 0.98
    # The mean chosen noise alone would never pass the first of these correlations.
    stalled = np.corrcoef(deviations**2 * templates[0], templates[0])[0, 1]
    assert stalled + 0.1 < recovered(templates[0], deviations, 50_000, random) > 0.9


@pytest.mark.parametrize("eigenvectors", [2, 20])
def test_random_responders_pass_no_more_often_than_chance(eigenvectors):
    random = np.random.default_rng(3)
    people = [Evidence.of(random.standard_normal((24, eigenvectors)), random) for _ in range(150)]
    assert sum(person.informative for person in people) <= stats.binom.ppf(0.99, 150, 0.025)
    assert stats.kstest([person.p_value for person in people], "uniform").pvalue > 0.01
    assert abs(np.mean([person.split_half for person in people])) < 0.1


def test_infoval_and_reliability_agree_with_theory():
    random = np.random.default_rng(4)
    noise = random.standard_normal((600, 50))
    chosen = noise * np.sign(noise[:, :1])
    evidence = Evidence.of(chosen[:300], random) + Evidence.of(chosen[300:], random)
    null = stats.chi(50, scale=np.sqrt(600))
    assert evidence.infoval == pytest.approx(
        (np.linalg.norm(chosen.sum(axis=0)) - null.median()) / null.std(), rel=0.08
    )
    assert evidence.reliability == pytest.approx(1 / (1 + 49 / 600 * np.pi / 2), abs=0.04)


def test_the_belief_after_one_grid_is_that_of_rejection_sampling():
    random, deviations = np.random.default_rng(5), np.array([3.0, 2.0, 1.0])
    grid, belief = random.normal(0, deviations, (4, 3)), Belief(deviations)
    belief.prefer(grid[0], grid[1:])
    targets = random.normal(0, deviations, (20_000, 3))
    kept = targets[np.linalg.norm(targets[:, None] - grid, axis=2).argmin(axis=1) == 0]
    assert np.linalg.norm(belief.mean - kept.mean(axis=0)) < 0.15 * np.linalg.norm(belief.mean)


def test_composites_halve_the_distance_and_random_choices_do_not(play, deviations):
    materials = {"average": np.zeros(100), "varied": np.arange(100), "deviations": deviations}
    random = np.random.default_rng(6)

    def ratio(seed, careful):
        target = random.normal(0, deviations)

        def choose(trial):
            distances = np.linalg.norm(trial.weights - target, axis=1)
            return 1 + int(distances.argmin() if careful else random.integers(9))

        course, _ = play(Composite(), materials, choose, seed)
        return np.linalg.norm(course.composite - target) / np.linalg.norm(target)

    assert np.median([ratio(seed, careful=True) for seed in range(9)]) <= 0.5
    assert np.median([ratio(seed, careful=False) for seed in range(3)]) > 0.9


@pytest.mark.parametrize(("faces", "eigenvectors"), [(2, 5), (20, 1), (9, 3)])
def test_a_long_search_stays_finite_whatever_is_chosen(play, faces, eigenvectors):
    varied = np.arange(eigenvectors)
    materials = {"average": np.zeros(5), "varied": varied, "deviations": 1.0 + varied}
    course, history = play(Composite(faces=faces, rounds=40), materials, lambda trial: 1)
    assert np.abs(course.composite).max() < 20
    assert len(np.unique(history[0][0].weights, axis=0)) == faces
