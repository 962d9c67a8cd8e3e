"""Whether simulated studies recover what their observers hide, and thirty participants at once.

Every observer answers from pictures that a real server renders.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from eigenloom.client import connect
from eigenloom.client.experiments.studies import (
    Composite,
    ReverseCorrelation,
    Simulated,
    Staircases,
    analyse,
    read_records,
    run_study,
)
from eigenloom.client.experiments.studies.analysis.classification import Evidence
from scripts.bench.cases import PAPER, SMALL
from scripts.bench.rows import Row
from tests.face_sets import DATA
from tests.servers import ServerProcess

_CROWD, _CROWD_TRIALS = 30, 50
_UNRELATED = Simulated(agreement=0)
_WITNESSES = tuple(Simulated(template=number) for number in range(1, 101, 4))


def results(model, design, observers, *columns):
    """Return columns of the table of participants."""
    records = [
        run_study(model, design, f"p{n}", observer=observer)
        for n, observer in enumerate(observers, 1)
    ]
    table = analyse(model, records).tables["participants"]
    return np.array([[row[column] for row in table] for column in columns], float)


def recovery(model, case, trials, participants, least):
    (r,) = results(
        model, ReverseCorrelation(trials=trials), [_UNRELATED] * participants, "template_r"
    )
    measure = f"Reverse correlation, {trials:,} trials: r with the template, mean of {len(r)}"
    return Row(measure, case, r.mean(), "", at_least=least)


def reverse_correlation(model, case):
    yield recovery(model, case, 1000, 4, 0.8)
    yield recovery(model, case, 4000, 1, 0.94)
    # A random responder looks at no picture, so the chosen noise is drawn directly.
    random = np.random.default_rng(0)
    passed = [Evidence.of(random.normal(size=(100, 100)), random).informative for _ in range(1000)]
    # Chance is 2.5%, and 1,000 random responders stay within 3.7% in 99 studies of 100.
    measure = "Random responders who pass the infoVal cut-off, of 1,000"
    yield Row(measure, "100 trials", 100 * np.mean(passed), "%", at_most=3.7)


def staircases(model, case):
    design = Staircases(morph=[1, 12], labels=["A", "B"])
    pse, jnd, true_pse, true_jnd = results(
        model, design, [_UNRELATED] * 40, "pse", "jnd", "true_pse", "true_jnd"
    )
    for measure, error, most in (
        ("PSE, mean absolute error", np.abs(pse / true_pse - 1).mean(), 10),
        (
            "75% threshold, mean absolute error",
            np.abs((pse + jnd) / (true_pse + true_jnd) - 1).mean(),
            10,
        ),
        ("JND, error of the mean", abs(np.mean(jnd / true_jnd) - 1), 10),
        ("JND, mean absolute error", np.abs(jnd / true_jnd - 1).mean(), None),
    ):
        yield Row(
            f"Staircases, 40 runs of 200 trials: {measure}", case, 100 * error, "%", at_most=most
        )


def distance(model, case, who="25 real faces", observers=_WITNESSES, **target):
    (ratios,) = results(model, Composite(), observers, "ratio")
    measure = f"Composites of {who}: median distance from the target"
    return Row(measure, case, np.median(ratios), "of the average face's", **target)


def composites(model, case):
    yield distance(model, case, at_most=0.5)
    yield distance(model, case, "25 random faces", [_UNRELATED] * 25, at_most=0.5)
    choosers = [Simulated(agreement=0, guessing=1)] * 5
    yield distance(model, case, "5 random choosers", choosers, at_least=0.5)


def on_a_shape_model():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "shape.safetensors")
        command = [sys.executable, "-m", "eigenloom.server", "train", DATA / "london/neutral_front"]
        command += ["--method", "shape", "--size", "96x128", "--components", "100", "-o", path]
        subprocess.run(command, check=True, capture_output=True)
        with ServerProcess(path) as process, connect(process.address) as server:
            model, case = server.model(), "shape, 96 x 128 colour"
            yield recovery(model, case, 1000, 4, 0.8)
            yield distance(model, case, at_most=0.5)


def crowd(address, case):
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text(f'procedure = "reverse_correlation"\n[design]\ntrials = {_CROWD_TRIALS}')
        command = [sys.executable, "-m", "eigenloom.client", "run", study, "--simulate"]
        command += ["--model", case.path.stem]
        began = time.perf_counter()
        programs = [
            subprocess.Popen(
                [*command, "--server", address, "--participant", f"p{n + 1}"],
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
            )
            for n in range(_CROWD)
        ]
        complaints = [program.communicate()[1] for program in programs]
        seconds = time.perf_counter() - began
        assert not any(complaints), complaints
        finished = sum(record.complete for record in read_records(Path(folder, "study-simulated")))
    measure = f"{_CROWD} programs at once, {_CROWD_TRIALS} trials each"
    yield Row(f"{measure}: finished", case, finished, "participants", at_least=_CROWD)
    yield Row(f"{measure}: time, with starting them", case, seconds, "s")


def rows():
    with ServerProcess(SMALL.path, PAPER.path) as process, connect(process.address) as server:
        for simulate, case in (
            (reverse_correlation, SMALL),
            (staircases, SMALL),
            (composites, PAPER),
        ):
            yield from simulate(server.model(case.path.stem), case)
        yield from crowd(process.address, SMALL)
    yield from on_a_shape_model()
