"""Real servers for tests and benchmarks, each in a process of its own."""

import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from eigenloom.server.service.access.certificates import Certificate
from eigenloom.server.service.access.tokens import Grant, TokenFile
from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import Invitation

DEPLOY = Path(__file__).parents[1] / "scripts" / "deploy"
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")


class ServerProcess:
    """`eigenloom-server serve`, on a free loopback port unless `listen` says otherwise."""

    def __init__(self, *arguments, listen="127.0.0.1:0", **options):
        self._command = [sys.executable, "-m", "eigenloom.server", "serve", *map(str, arguments)]
        self._options = options
        self.address = listen
        self.start()

    def start(self):
        """Start it, or start it again on the address that it had."""
        command = [*self._command, "--listen", self.address]
        self.process = subprocess.Popen(
            command, stdout=subprocess.PIPE, encoding="locale", **self._options
        )
        announcement = self.process.stdout.readline()
        assert announcement.startswith("Serving "), "the server did not start"
        self.address = announcement.split()[-1]

    def kill(self):
        self.process.kill()
        with self.process:  # closes its pipes, and waits
            pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as trial:
        return f"127.0.0.1:{trial.getsockname()[1]}"


def eventually(condition, seconds=30):
    """Return the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def invite(tokens, name, address, trust, **grant):
    """Add a token to a token file, and return its invitation."""
    with TokenFile.editing(tokens) as file:
        return Invitation(Address.parse(address), trust, file.add(Grant(name, **grant)))


class Deployment:
    """The set-up in scripts/deploy: nginx with TLS, in front of the unit's replicas.

    Only the paths and the ports differ from the files as they are shipped.
    """

    def __init__(self, models, folder):
        self.address = free_address()
        self.tokens, self.log = folder / "tokens.json", folder / "replicas.log"
        self.trust = Certificate.own(folder).fingerprint()
        self.invitation = self.invite("everyone")
        unit = (DEPLOY / "eigenloom@.service").read_text()
        words = re.search(r"ExecStart=\S+ serve (.*) --listen 127.0.0.1:%i(.*)", unit).groups()
        places = {"/srv/eigenloom": models, "/var/lib/eigenloom/tokens.json": self.tokens}
        arguments = [places.get(word, word) for word in " ".join(words).split()]
        with ExitStack() as stack:
            log = stack.enter_context(self.log.open("a"))
            with ThreadPoolExecutor() as pool:
                starts = [pool.submit(ServerProcess, *arguments, stderr=log) for _ in range(2)]
            self.replicas = [stack.enter_context(start.result()) for start in starts]
            self._start_nginx(folder, stack)
            self._stack = stack.pop_all()

    def invite(self, name, **grant):
        return invite(self.tokens, name, self.address, self.trust, **grant)

    def _start_nginx(self, folder, stack):
        site = (DEPLOY / "nginx.conf").read_text().replace("/var/lib/eigenloom", str(folder))
        ports = {
            "listen 50051": f"listen {self.address}",
            "127.0.0.1:50061": self.replicas[0].address,
            "127.0.0.1:50062": self.replicas[1].address,
        }
        site = re.sub("|".join(ports), lambda match: ports[match[0]], site)
        kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
        temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/nginx.pid;"
            f"events {{ worker_connections 4096; }} http {{ {temporary}\n{site} }}"
        )
        command = [NGINX, "-e", folder / "nginx.log", "-c", folder / "nginx.conf"]
        self.nginx = stack.enter_context(subprocess.Popen(command))
        stack.callback(self.nginx.kill)
        eventually(lambda: (folder / "nginx.pid").exists() or self.nginx.poll() is not None)
        assert self.nginx.poll() is None, "nginx did not start"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()
