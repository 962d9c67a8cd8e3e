"""The `eigenloom` program. `eigenloom.console` lists its commands."""

from collections.abc import Sequence

from eigenloom.console import run_program


def main(argv: Sequence[str] | None = None) -> int:
    summary = (
        "Synthesize faces from the eigenvectors on an Eigenloom server. To train or serve a "
        "model, use eigenloom-server."
    )
    return run_program("eigenloom", summary, __name__, argv)
