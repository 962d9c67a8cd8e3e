"""The protocol suite speaks raw gRPC, and needs no particular model.

It runs against a plain server, and through nginx with TLS in front of two replicas. To check
another server instead: EIGENLOOM_TEST_SERVER=ADDRESS_OR_INVITATION scripts/test tests/protocol
"""

import os

import pytest

from eigenloom.client.channel import open_channel
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.invitations import Invitation
from tests.servers import NGINX, Deployment

GIVEN = os.environ.get("EIGENLOOM_TEST_SERVER")


@pytest.fixture(scope="session")
def deployment(model_folder, tmp_path_factory):
    if not NGINX:
        pytest.skip("nginx is not installed")
    with Deployment(model_folder, tmp_path_factory.mktemp("deployment")) as deployment:
        yield deployment


@pytest.fixture(scope="module", params=["given"] if GIVEN else ["direct", "nginx"])
def stub(request):
    if request.param == "nginx":
        invitation = request.getfixturevalue("deployment").invitation
    else:
        invitation = Invitation.parse(GIVEN or request.getfixturevalue("address"))
    channel, stub = open_channel(invitation)
    with channel:
        yield stub


@pytest.fixture(scope="module")
def model(stub):
    name = stub.ListModels(pb.ListModelsRequest()).names[0]
    return stub.DescribeModel(pb.ModelChoice(name=name))


@pytest.fixture(scope="module")
def choice(model):
    return pb.ModelChoice(name=model.name, hash=model.hash)
