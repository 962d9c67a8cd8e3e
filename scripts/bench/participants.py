"""Records of many participants, each with trials and answers of their own.

They answer from a trial's weights, since drawing all their pictures would take minutes.
"""

from dataclasses import replace

import numpy as np

from eigenloom.client.experiments.studies.recording import recording
from eigenloom.client.experiments.studies.trials import Answer, next_trial


def write_records(model, source, participants, folder, random):
    """Write records of the study in the simulated record `source`, by noisy observers like its."""
    procedure, judge = source.study.procedure, _judge(model, source, random)
    for number in range(1, participants + 1):
        seed = int(random.integers(1 << 48))
        header = replace(source.header, participant=f"p{number}", seed=seed)
        course = procedure.course(header.materials)
        with recording(folder, header) as recorder:
            recorder.begin_sitting(None)
            while not recorder.record.complete:
                trial = next_trial(course, seed, len(recorder.record.entries) + 1)
                answer = Answer(procedure.choose(judge(trial)))
                course.learn(trial, answer)
                recorder.add(trial, answer, course.outcome)


def _judge(model, source, random):
    """Return a function that gives a number for each face of a trial."""
    kind, truth = source.study.procedure.kind, source.truth
    if kind == "staircases":
        pse, spread = truth["pse"], 1.5 * truth["jnd"]
        return lambda trial: [random.normal(trial.condition["level"] - pse, spread)]
    if kind == "ratings":
        field = truth["template"] - model.average
        field /= np.linalg.norm(field * model.deviations)
        return lambda trial: random.normal(4 + (trial.weights - model.average) @ field)

    def nearness(trial):
        distances = np.linalg.norm(trial.weights - truth["template"], axis=1)
        return random.normal(-distances, distances.std() / 4)

    return nearness
