"""Measure Eigenloom beside its peers, in one run, and print a Markdown table."""

import argparse
import importlib
import os
import platform
from pathlib import Path

from scripts.bench.rows import HEADINGS, markdown
from scripts.bench.transport import TLS_VARIABLE

PARTS = (
    *("traffic", "latency", "crowd", "batches", "window"),
    *("photos", "fitting", "shape", "shape_live", "science", "evaluation", "stimuli", "studies"),
    *("commands", "library", "training", "analysis", "service", "actions", "experiments"),
)


def main():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--chart", type=Path, metavar="PNG", help="also draw a gesture's bytes")
    parser.add_argument(
        "--tls", action="store_true", help="use TLS in traffic, latency, crowd and batches"
    )
    arguments = parser.parse_args()
    os.environ[TLS_VARIABLE] = "1" * arguments.tls
    for part in set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {part!r}: choose from {', '.join(PARTS)}")

    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    rows = []
    for part in arguments.parts or PARTS:
        print(f"\n### {part}\n", markdown(HEADINGS), markdown(["---"] * len(HEADINGS)), sep="\n")
        for row in importlib.import_module(f"scripts.bench.{part}").rows():
            print(markdown(row.cells()), flush=True)
            rows.append(row)
    if arguments.chart:
        from scripts.bench.chart import draw_chart

        draw_chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
