"""docs/server.md, with loopback in place of the addresses that other machines would use."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from eigenloom.client import AuthenticationError, connect
from eigenloom.wire.invitations import Invitation
from tests.certificates import issued
from tests.manual import ROOT, run_shell, snippets
from tests.servers import ServerProcess

PAGE = "docs/server.md"
START, TOKENS, INSTITUTION, GRPCURL, DEBIAN = snippets(PAGE, "sh")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, data):
    shutil.copytree(data / "orl/s1", tmp_path / "photos")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EIGENLOOM_STATE", str(tmp_path / "state"))


def serving(command, *more):
    words = command.replace("\\\n", "").replace("--listen 0.0.0.0", "")
    arguments = shlex.split(words.replace("faces.example.edu", "localhost"))[2:]
    return ServerProcess(*arguments, *more, stderr=subprocess.DEVNULL)


def invitation_of(name):
    return Path(f"state/tokens-invitations/{name}.txt").read_text("utf-8").strip()


def test_photographs_are_shared_with_those_who_are_invited():
    train, serve = START.splitlines()
    run_shell(f"{train} --align none")
    with serving(serve, "--advertise", "127.0.0.1") as process:
        exporting = re.search(r"`(export .*)INVITATION`", (ROOT / PAGE).read_text("utf-8"))[1]
        assert "lab" in run_shell(f"{exporting}{invitation_of('first')}\neigenloom models")

        assert re.search(r"bob +revoked.*psy101 +in use +3000 +lab", run_shell(TOKENS), re.DOTALL)
        with connect(invitation_of("psy101")) as server:
            assert len(server.model().faces) == 10

        if shutil.which("grpcurl"):
            token = Invitation.parse(invitation_of("ann")).token
            command = GRPCURL.replace("faces.example.edu:50051", process.address)
            assert '"lab"' in run_shell(f"cd state\n{command.replace('TOKEN', token)}")


def test_an_institutions_certificate_is_trusted_by_name(model_folder, tmp_path, monkeypatch):
    shutil.copytree(model_folder, "models")
    authority, certificate, key = issued(tmp_path)
    certificate.rename("fullchain.pem")
    key.rename("privkey.pem")
    with serving(INSTITUTION):
        with pytest.raises(AuthenticationError, match="not trusted"):
            connect(invitation_of("first"))
        monkeypatch.setenv("SSL_CERT_FILE", str(authority))
        with connect(invitation_of("first")) as server:
            assert "orl" in server.models()


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")
def test_what_root_makes_for_the_replicas_is_theirs_alone(tmp_path):
    lines = [line for line in DEBIAN.splitlines() if line.startswith(("install", "export", "eig"))]
    script = re.sub(r"(/var/lib|/srv)/", rf"{tmp_path}\1/", "\n".join(lines))
    run_shell(script.replace("-o eigenloom", "-o 4321").replace("train", "train --align none"))
    for name in ("srv/eigenloom/lab.safetensors", "var/lib/eigenloom/tokens.json"):
        assert (Path(name).stat().st_uid, Path(name).stat().st_mode & 0o777) == (4321, 0o600)
