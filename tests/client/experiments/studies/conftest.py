"""A model for studies, and a way to run a procedure with no server."""

import numpy as np
import pytest

from eigenloom.client.experiments.studies.trials import Answer, next_trial


@pytest.fixture
def model(server):
    return server.model("orl")


@pytest.fixture
def small(server):
    """A colour model of 29 eigenvectors, whose pictures are quick to make."""
    return server.model("colour")


@pytest.fixture(scope="session")
def deviations(orl_faces):
    """The SDs of real faces on their first 100 eigenvectors."""
    faces = orl_faces[::2, ::2, ::2].reshape(200, -1).astype(float)
    faces -= faces.mean(axis=0)
    return np.sqrt(np.linalg.eigvalsh(faces @ faces.T)[::-1][:100] / 199)


@pytest.fixture(scope="session")
def play():
    def play(procedure, materials, choose, seed=0):
        """Return the course, and each (trial, choice), where `choose` answers a trial."""
        course, history = procedure.course(materials), []
        for number in range(1, procedure.length(materials) + 1):
            trial = next_trial(course, seed, number)
            history.append((trial, choose(trial)))
            course.learn(trial, Answer(history[-1][1]))
        return course, history

    return play
