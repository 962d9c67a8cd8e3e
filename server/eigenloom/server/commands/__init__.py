"""The `eigenloom-server` program."""

from collections.abc import Sequence

from eigenloom.console import run_program


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(
        "eigenloom-server",
        "Make face models from photographs, and serve them.",
        [],
        argv,
    )
