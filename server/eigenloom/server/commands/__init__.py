"""The `eigenloom-server` program. `eigenloom.console` lists its commands."""

from collections.abc import Sequence

from eigenloom.console import run_program


def main(argv: Sequence[str] | None = None) -> int:
    summary = "Make face models from photographs, and serve them."
    return run_program("eigenloom-server", summary, __name__, argv)
