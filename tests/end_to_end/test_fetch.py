"""`eigenloom-server fetch`, against a copy of London's repository on loopback."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from eigenloom.server.photos.finding.landmark_models import landmark_models


@pytest.fixture
def repository(data):
    """A server whose `faults` map a file's name to "cut", "login" or "missing"."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            name = self.path.rpartition("/")[2]
            server.asked.append(name)
            fault = server.faults.get(name)
            if fault == "missing":
                self.send_error(404)
                return
            path = data / "london" / self.path.removeprefix("/inst/").removeprefix("/data-raw/")
            content = b"<html>Sign in</html>" if fault == "login" else path.read_bytes()
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content[:999] if fault == "cut" else content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.faults = [], {}
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def fetch(run, repository, tmp_path):
    environment = {
        **os.environ,
        "EIGENLOOM_CACHE": str(tmp_path),
        "EIGENLOOM_LONDON_URL": f"http://127.0.0.1:{repository.server_port}",
        "no_proxy": "127.0.0.1",
        "PIP_NO_INDEX": "1",
        "PIP_FIND_LINKS": str(tmp_path),
    }
    return lambda *arguments: run("eigenloom-server", "fetch", *arguments, env=environment)


def test_a_broken_fetch_of_london_goes_on_where_it_stopped(fetch, repository, data):
    repository.faults["003_03.jpg"] = "cut"
    broken = fetch("london")
    assert broken.returncode == 1
    assert "003_03.jpg" in broken.stderr

    repository.faults.clear()
    repository.asked.clear()
    whole = fetch("london")
    assert whole.returncode == 0, whole.stderr
    assert (repository.asked[0], len(repository.asked)) == ("003_03.jpg", 200)
    assert "CC BY 4.0" in whole.stderr
    folder = Path(whole.stdout.strip())
    for path in [*data.glob("london/neutral_front/*"), data / "london/london_info.csv"]:
        assert (folder / path.name).read_bytes() == path.read_bytes()


@pytest.mark.parametrize(("fault", "cause"), [("login", "hash differs"), ("missing", "404")])
def test_a_wrong_answer_gets_one_line_and_leaves_no_file(fetch, repository, tmp_path, fault, cause):
    repository.faults["london_info.csv"] = fault
    result = fetch("london")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert not list((tmp_path / "london").iterdir())


def test_orl_becomes_a_folder_that_carries_its_credit(fetch, tmp_path):
    assert fetch("orl", "-o", tmp_path / "faces").returncode == 0
    faces = load_faces(tmp_path / "faces", PhotoOptions("none"))
    assert len(faces.names) == 398
    assert "Olivetti" in faces.credit


def test_offline_the_landmark_models_error_names_the_remedy(fetch):
    result = fetch("landmarks")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "EIGENLOOM_LANDMARKS" in result.stderr


def test_landmark_models_that_are_there_need_no_network(fetch):
    folder = landmark_models()
    assert fetch("landmarks", "-o", folder).stdout.strip() == str(folder)
