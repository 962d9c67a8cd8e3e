"""Run a study for one participant, on the screen or with a simulated observer.

Every trial is saved as it is answered. To resume a study, run the same command again.
"""

import argparse
from pathlib import Path

from eigenloom.client.commands.server_options import add_server_arguments, server_from
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", type=user_path, metavar="STUDY", help="a study file, in TOML")
    parser.add_argument("--participant", required=True, metavar="NAME", help="such as p1")
    parser.add_argument(
        "--run",
        type=int,
        default=1,
        dest="number",
        metavar="N",
        help="2 for a second run, and so on",
    )
    how = parser.add_mutually_exclusive_group()
    how.add_argument("--windowed", action="store_true", help="do not fill the screen")
    how.add_argument(
        "--simulate", action="store_true", help="let the file's [observer] answer, with no screen"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        metavar="DIR",
        help="the folder of records (default: STUDY-records, or STUDY-simulated, beside the file)",
    )
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.experiments.studies import Study, run_study

    path: Path = arguments.study
    study, simulate = Study.load(path), arguments.simulate
    beside = path.with_name(f"{path.stem}-{'simulated' if simulate else 'records'}")
    if not simulate:
        from eigenloom.client.graphics.display import has_display

        has_display()  # SDL forks as it starts, which gRPC complains of once it is connected
    with server_from(arguments) as server:
        record = run_study(
            server.model(arguments.model or study.model),
            study,
            arguments.participant,
            arguments.output or beside,
            observer=study.observer if simulate else None,
            run=arguments.number,
            windowed=arguments.windowed,
        )
    print(record.progress)
    if record.unmatched:
        print(f"Trials with a face past the limits of [finish]: {record.unmatched}.")
    if (display := record.sittings[-1]["display"]) and not display["synchronised"]:
        print(f"The display was not shown to be synchronised: {display['reason']}.")
