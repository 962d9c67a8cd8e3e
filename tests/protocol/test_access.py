"""Every call in the service's descriptor, present or future, directly and through nginx."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import grpc
import numpy as np
import pytest
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2, reflection_pb2_grpc

from eigenloom.client import connect
from eigenloom.client.channel import open_channel
from eigenloom.errors import AccessDeniedError, AuthenticationError, LimitError, NotFoundError
from eigenloom.server.service.access.inviting import revoke
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import PLAIN
from tests.pictures import assert_same_picture
from tests.servers import eventually

METHODS = pb.DESCRIPTOR.services_by_name["Faces"].methods


@pytest.fixture(params=["direct", "nginx"])
def route(request, deployment):
    """Make an invitation lead to a replica, or to nginx."""
    direct = {"address": Address.parse(deployment.replicas[0].address), "trust": PLAIN}
    return lambda invitation: replace(invitation, **(direct if request.param == "direct" else {}))


@pytest.fixture
def name(request):
    return f"t{abs(hash(request.node.nodeid))}"


def about(message, model):
    """Name the model in the first place where the message can hold one."""
    if isinstance(message, pb.ModelChoice):
        message.name = model
        return True
    for field in message.DESCRIPTOR.fields:
        part = getattr(message, field.name)
        if field.message_type and about(part.add() if hasattr(part, "add") else part, model):
            return True
    return False


def outcomes(invitation, model):
    """Make every call about a model, and return each one's code and message, or its reply."""
    found = {}
    channel, stub = open_channel(invitation)
    with channel:
        for method in METHODS:
            request = GetMessageClass(method.input_type)()
            assert about(request, model) or method.name == "ListModels"
            try:
                call = getattr(stub, method.name)
                reply = call(iter([request]) if method.client_streaming else request)
                reply = next(reply) if method.server_streaming else reply
            except grpc.RpcError as refusal:
                found[method.name] = refusal.code().name, refusal.details()
            else:
                failure = getattr(reply, "failure", None)
                found[method.name] = (failure.code, failure.message) if failure else ("OK", reply)
    return found


@pytest.mark.parametrize("cause", ["none was given", "does not know that token", "been revoked"])
def test_every_call_is_refused_without_a_good_token(deployment, route, name, cause):
    invitation = deployment.invite(name)
    revoke(deployment.tokens, name)
    tokens = {"none was given": "", "does not know that token": "elt_" + "0" * 40}
    invitation = route(replace(invitation, token=tokens.get(cause, invitation.token)))
    for method, (code, message) in outcomes(invitation, "orl").items():
        assert (code, cause in message) == ("UNAUTHENTICATED", True), method


def test_no_call_reaches_a_model_outside_the_tokens_scope(deployment, route, name):
    invitation = route(deployment.invite(name, models=("colour",)))
    found = outcomes(invitation, "orl")
    assert found.pop("ListModels")[1].names == ["colour"]
    for method, (code, message) in found.items():
        assert (code, "does not cover the model 'orl'" in message) == ("PERMISSION_DENIED", True), (
            method
        )
    with connect(invitation.line()) as server:
        assert server.model().name == "colour"
        with pytest.raises(AccessDeniedError):
            server.model("a model that does not exist")


def test_health_needs_no_token_but_reflection_does(deployment, route):
    question = reflection_pb2.ServerReflectionRequest(list_services="")
    channel, _ = open_channel(route(replace(deployment.invitation, token="")))
    with channel:
        for service in ("", "eigenloom.v1.Faces"):
            check = health_pb2.HealthCheckRequest(service=service)
            reply = health_pb2_grpc.HealthStub(channel).Check(check)
            assert reply.status == reply.SERVING
        reflect = reflection_pb2_grpc.ServerReflectionStub(channel).ServerReflectionInfo
        with pytest.raises(grpc.RpcError, match="needs a token"):
            next(reflect(iter([question])))
        metadata = [("authorization", f"Bearer {deployment.invitation.token}")]
        services = next(reflect(iter([question]), metadata=metadata)).list_services_response
        assert "eigenloom.v1.Faces" in [service.name for service in services.service]


def test_nginx_keeps_a_large_request_with_no_token_from_the_replicas(deployment):
    channel, _ = open_channel(replace(deployment.invitation, token=""))
    with channel, pytest.raises(grpc.RpcError, match="413"):
        health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service="x" * 2000))


def test_a_token_whose_models_are_not_there_is_told_so(deployment, name):
    line = deployment.invite(name, models=("londn",)).line()
    with connect(line) as server, pytest.raises(NotFoundError, match="covers only londn"):
        server.model()


def test_revoking_a_token_ends_its_stream_and_no_other(deployment, route, name):
    with (
        connect(route(deployment.invite(name)).line()) as server,
        connect(route(deployment.invitation).line()) as other,
    ):
        canvases = [each.model("colour").canvas() for each in (server, other)]
        assert_same_picture(*(canvas.settle() for canvas in canvases))
        revoke(deployment.tokens, name)
        assert "has been revoked" in str(eventually(lambda: canvases[0].error))
        canvases[0].show(canvases[0].weights + 1)
        with pytest.raises(AuthenticationError, match="has been revoked"):
            canvases[0].settle()
        assert other.status.connected


def test_a_token_has_only_so_many_streams_at_once(deployment, name):
    replica = Address.parse(deployment.replicas[0].address)
    line = replace(deployment.invite(name, streams=2), address=replica, trust=PLAIN).line()
    with connect(line) as first, connect(line) as second:
        for server in (first, second):
            server.model("colour").canvas().settle()
        with pytest.raises(LimitError, match="2 streams open"):
            connect(line)
        first.close()
        eventually(lambda: models_if_let_in(second))


@pytest.mark.parametrize("streams", [1, 3])
def test_a_set_is_projected_within_a_tokens_few_streams(deployment, name, streams):
    replica = Address.parse(deployment.replicas[0].address)
    line = replace(deployment.invite(name, streams=streams), address=replica, trust=PLAIN).line()
    with connect(line) as server:
        model = server.model("colour")
        faces = model.render(model.profiles())
        assert np.array_equal(model.project_all(faces), [model.project(face) for face in faces])


def test_batches_from_several_threads_share_a_tokens_one_stream(deployment, name):
    replica = Address.parse(deployment.replicas[0].address)
    line = replace(deployment.invite(name, streams=1), address=replica, trust=PLAIN).line()
    with connect(line) as server, ThreadPoolExecutor(3) as pool:
        model = server.model("colour")
        weights = np.tile(model.profiles(), (10, 1))
        alone = model.render(weights)
        assert all(np.array_equal(each, alone) for each in pool.map(model.render, [weights] * 3))


def models_if_let_in(server):
    try:
        return server.models()
    except LimitError:
        return None


@pytest.mark.parametrize(
    "changes",
    [
        [pb.CanvasRequest(weights=pb.Weights(values=bytes(limits.LIVE_REQUEST_BYTES)))],
        [pb.CanvasRequest()] * (limits.LIVE_REQUEST_CHANGES + 1),
    ],
    ids=["bytes", "changes"],
)
def test_a_live_request_past_a_limit_ends_the_stream(stub, changes):
    with pytest.raises(grpc.RpcError) as refusal:
        list(stub.Live(iter([pb.LiveRequest(canvases=changes)])))
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
    assert "limit is" in refusal.value.details() or "may hold" in refusal.value.details()


def test_a_bare_address_is_told_that_it_needs_an_invitation(deployment):
    with pytest.raises(AuthenticationError, match="uses TLS and needs a token"):
        connect(deployment.address)


def test_no_call_is_made_to_a_server_with_another_fingerprint(deployment, name):
    with pytest.raises(AuthenticationError, match="fingerprint"):
        connect(replace(deployment.invite(name), trust="0" * 64).line())
    assert name not in deployment.log.read_text()


def test_the_log_says_who_did_what_and_no_token_is_left_anywhere(deployment, name, tmp_path):
    invitation = deployment.invite(name)
    with connect(invitation.line()) as server:
        model = server.model("colour")
        model.save(tmp_path / "face.png", model.average)
        with pytest.raises(LookupError) as mistake:
            server.model(invitation.line())
        shown = f"{server!r} {server.address} {invitation} {mistake.value}"
    eventually(lambda: "NOT_FOUND" in deployment.log.read_text().rpartition(name)[2])
    lines = [line for line in deployment.log.read_text().splitlines() if f"token={name} " in line]
    assert any("for='127.0.0.1' call=Render model=colour OK" in line for line in lines)
    files = deployment.log, deployment.tokens, tmp_path / "face.png"
    for content in (shown.encode(), *(path.read_bytes() for path in files)):
        assert invitation.token[4:20].encode() not in content
