import subprocess
import sys

_LOGGING = """
import logging
from eigenloom.server.service.logs import log_to_stderr
log_to_stderr()
for number in range({}):
    logging.getLogger("eigenloom").info("line %d", number)
"""


def test_the_last_lines_are_written_before_the_exit():
    done = subprocess.run([sys.executable, "-c", _LOGGING.format(500)], capture_output=True)
    assert done.stderr.splitlines()[499].endswith(b"line 499")


def test_a_log_that_nobody_reads_does_not_keep_the_server_from_exiting():
    command = [sys.executable, "-c", _LOGGING.format(30_000)]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        assert process.wait(60) == 0
