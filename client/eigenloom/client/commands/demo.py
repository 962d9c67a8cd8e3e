"""Open the window on a local server of the built-in faces.

With no display, it saves pictures of the paper's Figures 3, 4 and 5 instead.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from eigenloom.client import connect
from eigenloom.console import install_line
from eigenloom.errors import EigenloomError
from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "faces",
        nargs="?",
        choices=["orl", "london"],
        default="orl",
        help="orl is built in (the default); london is downloaded once",
    )
    parser.add_argument("--scale", type=float, help="the size of the window's type and controls")
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        default=Path("eigenloom-figures"),
        metavar="FOLDER",
        help="where the figures go if there is no display (default: %(default)s)",
    )


def run(arguments: argparse.Namespace) -> None:
    with _local_server(arguments.faces) as process:
        # The server is fitting or loading meanwhile.
        from eigenloom.client.window import has_display, open_window, save_figures

        on_screen = has_display()  # SDL forks as it starts, which must come before gRPC does
        assert process.stdout is not None
        announcement = process.stdout.readline()
        if not announcement:
            raise SystemExit(process.wait() or 1)  # it has said why
        print(announcement, end="", flush=True)
        with connect(announcement.split()[-1]) as server:
            first = server.model(server.models()[0])
            print(f"Faces: {first.credit}", flush=True)
            if on_screen:
                open_window(server, model=first.name, scale=arguments.scale, figure=5)
            else:
                paths = save_figures(server, first.name, arguments.output)
                print("There is no display, so the window was drawn off screen:")
                print(*(path.resolve() for path in paths), sep="\n")


@contextmanager
def _local_server(faces: str) -> Iterator["subprocess.Popen[str]"]:
    if not find_spec("safetensors"):
        raise EigenloomError(
            f"The demo runs a server, which is not installed. {install_line('server')}"
        )
    command = [sys.executable, "-m", "eigenloom.server", "demo", faces, "--until-input-ends"]
    # Leaving the block closes the server's input, as the death of this process also would.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
    ) as process:
        yield process
