"""A shared server, as its administrator and its users meet it."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import ExitStack
from dataclasses import replace

import grpc
import numpy as np
import pytest

from eigenloom.client import ModelMismatchError, NotFoundError, connect
from eigenloom.errors import AuthenticationError, InvalidInputError, ServerUnavailableError
from eigenloom.server.commands import main
from eigenloom.server.service.access.certificates import Certificate
from eigenloom.server.space.model_file import save_model
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.v1.faces_pb2_grpc import FacesStub
from eigenloom.wire.invitations import Invitation
from tests.certificates import issued
from tests.pictures import assert_same_picture, true_picture
from tests.servers import ServerProcess, eventually, free_address

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, ptys or signals")


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("EIGENLOOM_STATE", str(tmp_path / "state"))
    return tmp_path / "state"


@pytest.fixture
def colour(model_folder):
    return model_folder / "colour.safetensors"


def invitation_of(state, name):
    return (state / "tokens-invitations" / f"{name}.txt").read_text()


@posix_only
def test_a_server_for_everyone_protects_itself_and_keeps_its_invitation(
    state, colour, run, monkeypatch, capsys
):
    address = free_address()
    listen = address.replace("127.0.0.1", "0.0.0.0")
    options = {"listen": listen, "stderr": subprocess.STDOUT}
    with ServerProcess(colour, "--advertise", "127.0.0.1", **options) as process:
        line = invitation_of(state, "first")
        assert str(state / "tokens-invitations" / "first.txt") in process.process.stdout.readline()
        assert not [path for path in [state, *state.rglob("*")] if path.stat().st_mode & 0o077]
        listed = run("eigenloom", "models", env={**os.environ, "EIGENLOOM_SERVER": line})
        assert "colour" in listed.stdout
        with pytest.raises(AuthenticationError, match="invitation"):
            connect(address)

        assert main(["token", "add", "ann", "--models", str(colour)]) == 0
        with connect(invitation_of(state, "ann")) as server:
            assert main(["token", "revoke", "ann"]) == main(["token", "list"]) == 0
            with pytest.raises(AuthenticationError, match="'ann' has been revoked"):
                server.models()
        printed = capsys.readouterr().out
        assert printed.splitlines()[-1].split() == ["ann", "revoked", "1000", "colour"]

        with connect(line) as server:
            process.process.terminate()
            assert "elt_" not in printed + process.process.communicate()[0]
            process.start()
            assert (server.models(), invitation_of(state, "first")) == (["colour"], line)

            process.kill()
            monkeypatch.setenv("EIGENLOOM_STATE", str(state.with_name("impostor")))
            process.start()
            with pytest.raises(AuthenticationError, match="fingerprint"):
                server.models()
            process.process.terminate()
            assert "call=" not in process.process.communicate()[0]


def test_a_terminal_is_shown_the_invitation(state, monkeypatch, capsys):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert main(["token", "add", "ann", "--advertise", "faces.example:443"]) == 0
    assert capsys.readouterr().out.endswith(invitation_of(state, "ann"))
    assert (
        Invitation.parse(invitation_of(state, "ann")).trust == Certificate.own(state).fingerprint()
    )


def test_a_class_is_invited_and_revoked_all_at_once_or_not_at_all(state, capsys):
    def invited():
        return sorted(path.stem for path in state.glob("*/*.txt"))

    assert main(["token", "add", "ann", "bob", "zoë", "--advertise", "faces.example"]) == 0
    assert "3 invitations, to faces.example:50051" in capsys.readouterr().out
    assert len({invitation_of(state, name) for name in invited()}) == 3
    assert main(["token", "add", "cy", "Bob"]) == main(["token", "revoke", "ann", "cy"]) == 1
    assert invited() == ["ann", "bob", "zoë"]
    assert main(["token", "revoke", "ann", "zoë"]) == 0
    assert invited() == ["bob"]


def test_a_name_that_this_machine_cannot_look_up_is_said_to_be_the_cause(monkeypatch):
    def unknown(*_):
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", unknown)
    with pytest.raises(ServerUnavailableError, match="cannot look up the name laptop"):
        connect(f"eigenloom://elt_{'0' * 40}@laptop:50051/{'0' * 64}")


def test_a_log_that_nobody_reads_does_not_stop_the_server(state, colour):
    options = "--advertise", "127.0.0.1"
    with (
        ServerProcess(colour, *options, stderr=subprocess.PIPE),
        connect(invitation_of(state, "first")) as server,
    ):
        for _ in range(400):  # more lines than a pipe holds
            with pytest.raises(NotFoundError):
                server.model("x" * 100)


def test_an_institutions_certificate_is_known_by_fingerprint_or_by_name(
    state, colour, tmp_path, monkeypatch
):
    authority, certificate, key = issued(tmp_path)
    with pytest.raises(InvalidInputError, match="does not hold the key"):
        Certificate(authority, key).pair()
    with ServerProcess(colour, "--certificate", certificate, "--key", key) as process:
        with connect(invitation_of(state, "first")) as server:
            assert server.models() == ["colour"]
        named = process.address.replace("127.0.0.1", "localhost")
        options = ["--certificate", str(certificate), "--by-name", "--advertise", named]
        assert main(["token", "add", "ann", *options]) == 0
        line = invitation_of(state, "ann")
        with pytest.raises(AuthenticationError, match="not trusted"):
            connect(line)
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        with connect(line) as server:
            assert server.models() == ["colour"]
        with pytest.raises(AuthenticationError, match="mismatch"):
            connect(line.replace("localhost", "127.0.0.1"))


def test_a_token_is_not_sent_to_a_server_without_tls(address):
    with pytest.raises(AuthenticationError, match="does not use TLS"):
        connect(f"eigenloom://elt_{'0' * 40}@{address}/{'0' * 64}")


def test_a_client_is_never_switched_to_other_pixels(colour, model_folder, models, tmp_path):
    lab = shutil.copyfile(colour, tmp_path / "lab.safetensors")
    shutil.copyfile(colour, tmp_path / "other.safetensors")
    with ServerProcess(tmp_path) as process, connect(process.address) as server:
        model = server.model("lab")
        canvas, other, weights = model.canvas(), server.model("other").canvas(), model.profile(3)
        canvas.settle()
        lab.write_bytes((model_folder / "orl.safetensors").read_bytes())  # in place
        time.sleep(0.1)  # less than any program takes to start
        assert server.model("lab").hash == models["orl"].hash
        with pytest.raises(ModelMismatchError, match="has changed"):
            model.render(weights)
        canvas.show(weights)
        with pytest.raises(ModelMismatchError, match="has changed"):
            canvas.settle()
        other.show(weights)
        assert_same_picture(other.settle(), true_picture(models["colour"], weights))

        lab.rename(lab.with_stem("moved"))
        eventually(lambda: server.models() == ["other", "moved"])
        with pytest.raises(NotFoundError, match="no model 'lab'"):
            model.render(weights)


@posix_only
def test_sigterm_ends_streams_at_once_and_lets_a_batch_finish(model_folder, models):
    arguments = model_folder / "orl.safetensors", "--metrics", "127.0.0.1:0"
    with ServerProcess(*arguments) as process, connect(process.address, patience_s=0) as server:
        model = server.model()
        model.canvas().settle()
        weights = np.tile(model.profiles(), (8, 1))  # more than the link can hold unread
        faces = model.stream(weights)
        next(faces)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(process.process.stdout.readline().split()[-1]) as page:
            metrics = page.read().decode().splitlines()
        assert 'eigenloom_calls_total{code="OK",method="DescribeModel"} 1.0' in metrics
        assert {"eigenloom_streams 1.0", "eigenloom_models 1.0"} <= set(metrics)

        process.process.terminate()
        eventually(lambda: not server.status.connected)
        assert process.process.poll() is None
        rest = [face.image for face in faces]
        assert len(rest) == len(weights) - 1
        assert_same_picture(rest[-1], true_picture(models["orl"], weights[-1]))
        assert process.process.wait(10) == 0


def test_fifty_broken_streams_leave_no_thread(server, monkeypatch):
    monkeypatch.setattr("eigenloom.client.live.stream.pause_after", lambda _: 0)
    model = server.model("colour")
    canvas = model.canvas()
    canvas.settle()
    before, stream = threading.active_count(), server._stream
    for seed in range(50):
        broken = stream._call
        broken.cancel()
        eventually(lambda: stream._call is not broken)  # noqa: B023
        canvas.show(weights := model.random(seed))
        assert_same_picture(canvas.settle(), model.render(weights))
    eventually(lambda: threading.active_count() <= before)


def test_a_batch_that_is_read_slowly_outlasts_its_deadline(address, models, monkeypatch):
    monkeypatch.setattr("eigenloom.client.channel._CALL_SECONDS", 1.0)
    with connect(address) as server:
        model = server.model("orl")
        weights = np.tile(model.profiles(), (4, 1))
        faces = model.stream(weights)
        images = [next(faces).image]
        threading.Event().wait(1.1)
        images += [face.image for face in faces]
    assert len(images) == len(weights)
    assert_same_picture(np.stack(images[::17]), true_picture(models["orl"], weights[::17]))


def test_new_profiles_under_the_same_eigenvectors_are_never_served_unnoticed(models, tmp_path):
    path, old = tmp_path / "lab.safetensors", models["colour"]
    save_model(old, path)
    with ServerProcess(path) as process, connect(process.address) as server:
        model = server.model()
        save_model(replace(old, profiles=old.profiles[::-1]), path)
        time.sleep(0.1)
        assert np.array_equal(server.model().profile(1), old.profiles[-1])
        with pytest.raises(ModelMismatchError, match="faces or labels"):
            model.profile(1)
        assert_same_picture(model.render(old.average), true_picture(old, old.average))


def test_thousands_of_calls_in_the_same_moment_are_all_answered(address):
    async def burst():
        async with grpc.aio.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
            call, request = FacesStub(channel).GetGroups, pb.ModelChoice(name="colour")
            return await asyncio.gather(*(call(request) for _ in range(4000)))

    assert len(asyncio.run(burst())) == 4000


def test_batches_that_nobody_reads_give_way_and_go_on_later(address, models):
    with ExitStack() as stack:
        clients = [stack.enter_context(connect(address)).model("orl") for _ in range(33)]
        weights = np.tile(clients[0].profiles(), (4, 1))
        paused = [model.stream(weights) for model in clients]
        first = [next(faces).image for faces in paused]  # the last needs a turn that another held
        images = np.stack([first[0], *(face.image for face in paused[0])])
    assert len(images) == len(weights)
    assert_same_picture(images[::17], true_picture(models["orl"], weights[::17]))
