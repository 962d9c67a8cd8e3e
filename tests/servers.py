"""Real servers for tests and benchmarks, each in a process of its own."""

import subprocess
import sys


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
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **self._options)
        announcement = self.process.stdout.readline()
        assert announcement.startswith("Serving "), "the server did not start"
        self.address = announcement.split()[-1]

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
