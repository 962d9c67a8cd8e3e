"""Measure Eigenloom beside its peers, in one run, and print a Markdown table."""

import argparse
import compileall
import importlib
import os
import platform
import sysconfig
from pathlib import Path

import eigenloom
from scripts.bench.rows import HEADINGS, WORST_HEADINGS, markdown, worst_of_each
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

    # pip leaves compiled modules, so a start that compiles them would not be a user's.
    for folder in (*eigenloom.__path__, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2, workers=0)
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    rows = []
    for part in arguments.parts or PARTS:
        _begin_table(part, HEADINGS)
        first = len(rows)
        for row in importlib.import_module(f"scripts.bench.{part}").rows():
            print(markdown(row.cells()), flush=True)
            rows.append(row)
        if any(row.floor for row in rows[first:]):
            _begin_table(f"{part}: the worst case of each measure", WORST_HEADINGS)
            print(*map(markdown, worst_of_each(rows[first:])), sep="\n", flush=True)
    if arguments.chart:
        from scripts.bench.chart import draw_chart

        draw_chart(rows, arguments.chart)


def _begin_table(title, headings):
    print(f"\n### {title}\n", markdown(headings), markdown(["---"] * len(headings)), sep="\n")


if __name__ == "__main__":
    main()
