"""How the benchmarks reach their servers: in plain text or, with --tls, by TLS and a token."""

import os
from dataclasses import replace

from platformdirs import user_cache_path

from eigenloom.server.service.access.certificates import Certificate
from tests.servers import ServerProcess, invite

TLS_VARIABLE = "EIGENLOOM_BENCH_TLS"  # not a global, so that spawned processes see it too
_FOLDER = user_cache_path("eigenloom-bench") / "tls"


def certificate():
    """The certificate that every server shows, or None without --tls."""
    return Certificate.own(_FOLDER) if os.environ.get(TLS_VARIABLE) else None


class MeasuredServer(ServerProcess):
    def __init__(self, path):
        self._invitation, options = None, []
        if own := certificate():
            tokens = _FOLDER / "tokens.json"
            tokens.unlink(missing_ok=True)
            self._invitation = invite(
                tokens, "bench", "127.0.0.1", own.fingerprint(), streams=10_000
            )
            options = ["--tokens", tokens, "--certificate", own.chain, "--key", own.key]
        super().__init__(path, *options)

    def way_in(self, address=None):
        """What `connect` takes to reach this server, directly or at a relay's address."""
        address = address or self.address
        if self._invitation is None:
            return address
        return replace(self._invitation, address=self._invitation.address.parse(address)).line()
