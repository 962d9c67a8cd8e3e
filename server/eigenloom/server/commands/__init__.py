"""The `eigenloom-server` program."""

from collections.abc import Sequence

from eigenloom.console import Command, run_program
from eigenloom.server.commands import demo, evaluate, fetch, info, report, serve, token, train

COMMANDS: list[Command] = [train, serve, token, info, evaluate, report, fetch, demo]


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(
        "eigenloom-server",
        "Make face models from photographs, and serve them.",
        COMMANDS,
        argv,
    )
