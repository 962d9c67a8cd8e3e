"""Turn the records of a study into tables and pictures.

The model that the study ran on must be served.
"""

import argparse
from pathlib import Path

from eigenloom.client.commands.server_options import add_server_arguments, server_from
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "records",
        type=user_path,
        nargs="+",
        metavar="RECORDS",
        help="a folder of records, or some files",
    )
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        metavar="DIR",
        help="where to write (default: analysis, in the folder of records)",
    )
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.experiments.studies import analyse, read_records

    records = read_records(*arguments.records)
    place: Path = arguments.records[0]
    output = arguments.output or (place if place.is_dir() else place.parent) / "analysis"
    header = next((record for record in records if record.entries), records[0]).header
    with server_from(arguments) as server:
        findings = analyse(server.model(arguments.model or header.model), records)
        findings.save(output)
    print(findings, f"Tables and pictures are in {output}", sep="\n")
