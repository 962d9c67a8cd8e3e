"""The protocol suite speaks raw gRPC, and needs no particular model.

To check another server or a proxy: EIGENLOOM_TEST_SERVER=HOST:PORT scripts/test tests/protocol
"""

import os

import grpc
import pytest

from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire import limits


@pytest.fixture(scope="module")
def stub(request):
    address = os.environ.get("EIGENLOOM_TEST_SERVER") or request.getfixturevalue("address")
    with grpc.insecure_channel(address, limits.GRPC_OPTIONS) as channel:
        yield FacesStub(channel)


@pytest.fixture(scope="module")
def model(stub):
    name = stub.ListModels(pb.ListModelsRequest()).names[0]
    return stub.DescribeModel(pb.ModelChoice(name=name))


@pytest.fixture(scope="module")
def choice(model):
    return pb.ModelChoice(name=model.name, hash=model.hash)
