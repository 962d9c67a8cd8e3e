"""The `eigenloom` program."""

from collections.abc import Sequence

from eigenloom.client.commands import (
    analyse,
    axis,
    demo,
    models,
    project,
    recall,
    recognise,
    render,
    run,
    stimuli,
    verify,
    view,
)
from eigenloom.console import Command, run_program

COMMANDS: list[Command] = [
    demo,
    view,
    models,
    render,
    project,
    recall,
    recognise,
    axis,
    stimuli,
    verify,
    run,
    analyse,
]


def main(argv: Sequence[str] | None = None) -> int:
    return run_program(
        "eigenloom",
        "Synthesize faces from the eigenvectors on an Eigenloom server. To train or serve a "
        "model, use eigenloom-server.",
        COMMANDS,
        argv,
    )
