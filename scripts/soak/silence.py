"""A link that goes silent without closing: a relay between the two ends is frozen."""

import multiprocessing
import os
import signal
import time
from dataclasses import replace

from eigenloom.wire.addresses import Address
from eigenloom.wire.invitations import PLAIN, Invitation
from scripts.bench.relay import Relay
from scripts.bench.rows import Row
from scripts.soak.setting import User
from tests.servers import eventually


def rows(setting):
    with setting.deployment() as deployment:
        token = deployment.invitation.token
        direct = Invitation(Address.parse(deployment.replicas[0].address), PLAIN, token)
        for way, invitation in (("direct", direct), ("through nginx", deployment.invitation)):
            times = _cut(setting, invitation, deployment.log)
            for (what, most), seconds in zip(_MOMENTS.items(), times, strict=True):
                yield Row(f"Silent link, {way}: {what}", setting.case, seconds, "s", at_most=most)


_MOMENTS = {"the client notices": 25, "the server notices": 35, "exact once it is back": 2}


def _cut(setting, invitation, log):
    def streams_ended():
        return sum("call=Live model=" in line for line in log.read_text().splitlines())

    with Relay(str(invitation.address)) as relay:
        (process,) = multiprocessing.active_children()
        with User(replace(invitation, address=Address.parse(relay.address)).line()) as user:
            before, began = streams_ended(), time.monotonic()
            os.kill(process.pid, signal.SIGSTOP)
            os.waitpid(process.pid, os.WUNTRACED)
            user.canvas.show(weights := user.model.random(0))
            client = server = None
            while not (client and server):
                time.sleep(0.1)
                now = time.monotonic() - began
                assert now < 120, f"the silence went unnoticed: {client=}, {server=}"
                client = client or (not user.server.status.connected and now)
                server = server or (streams_ended() > before and now)
            os.kill(process.pid, signal.SIGCONT)
            began = time.monotonic()
            eventually(lambda: user.canvas.exact)
            back = time.monotonic() - began
            setting.check(user.canvas.image, weights)
        eventually(lambda: streams_ended() > before + 1)
    return client, server, back
