"""Photographs that reach the server together are projected in groups."""

import asyncio

import numpy as np
import pytest

from eigenloom.client.photographs import pack_photograph
from eigenloom.errors import InvalidInputError
from eigenloom.server.service.photographs import Projector
from eigenloom.server.service.pools import Pools
from eigenloom.server.space import face_space
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.v1 import faces_pb2 as pb


@pytest.fixture
def projector():
    pools = Pools()
    yield Projector(pools)
    pools.close()


@pytest.fixture
def asked(projector):
    return lambda model, face: projector.weights(model, pack_photograph(face, pb.ModelChoice()))


def test_each_of_a_crowd_gets_the_weights_that_it_would_alone(
    projector, asked, models, orl_faces, monkeypatch
):
    monkeypatch.setattr(face_space, "_CACHED_VALUES", 1)
    jobs = [(models[("orl", "paper")[at % 3 == 0]], orl_faces[at]) for at in range(40)]

    async def crowd():
        damaged = projector.weights(models["orl"], pb.Photograph(file=b"no picture"))
        calls = [asked(*job) for job in jobs]
        together = await asyncio.gather(*calls[:5], damaged, *calls[5:], return_exceptions=True)
        return together, [await asked(*job) for job in jobs]

    together, alone = asyncio.run(crowd())
    assert isinstance(together.pop(5), InvalidInputError)
    for (model, face), weights, expected in zip(jobs, together, alone, strict=True):
        assert np.array_equal(weights, expected)
        space = model.space
        true = space.eigenvectors @ (face.ravel() - space.origin.astype(float)) / space.gain
        np.testing.assert_allclose(weights, true, atol=1e-5 * abs(true).max())


def test_a_group_is_answered_although_the_caller_who_began_it_leaves(orl_faces, models):
    model = fit_model(orl_faces[:3], list("abc"), preparation=models["orl"].preparation)

    class ByHand:
        """Holds each job until the test runs it."""

        def __init__(self):
            self.jobs = []

        def batch(self, work):
            self.jobs.append((work, asyncio.get_running_loop().create_future()))
            return self.jobs[-1][1]

        async def run_all(self):
            await asyncio.sleep(0)
            jobs, self.jobs = self.jobs, []
            for work, future in jobs:
                future.set_result(work())
            await asyncio.sleep(0)

    async def three():
        projector = Projector(pools := ByHand())
        photographs = [pack_photograph(face, pb.ModelChoice()) for face in orl_faces[:3]]
        first, *others = [asyncio.create_task(projector.weights(model, p)) for p in photographs]
        await pools.run_all()
        assert len(pools.jobs) == 1
        first.cancel()
        await pools.run_all()
        return await asyncio.gather(*others)

    np.testing.assert_allclose(asyncio.run(three()), model.profiles[1:], atol=0.05)
