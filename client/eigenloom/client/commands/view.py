"""Open the window on a server's faces.

Choose a face, an eigenvector or the average, and change it with the sliders. F1 lists the keys.
"""

import argparse

from eigenloom.client.commands.server_options import add_server_arguments, server_from
from eigenloom.console import option
from eigenloom.formats.files import user_path
from eigenloom.formats.sizes import parse_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, positional=True, model=False)
    parser.add_argument("--model", metavar="NAME", help="the model to open (default: the first)")
    parser.add_argument(
        "--figure",
        type=int,
        choices=(3, 4, 5),
        help="the paper's figure to open on: faces (3, the default), eigenvectors (4) or sums (5)",
    )
    parser.add_argument(
        "--scale",
        type=float,
        metavar="F",
        help="the size of type and controls, from 0.5 to 4 (default: grows with the window)",
    )
    parser.add_argument(
        "--size", type=option(parse_size), metavar="WxH", help="the window's size, in pixels"
    )
    parser.add_argument(
        "--folder", type=user_path, help="where Save writes pictures (default: the current folder)"
    )


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.window import has_display, open_window

    has_display()  # SDL forks as it starts, which gRPC complains of once it is connected
    with server_from(arguments) as server:
        open_window(
            server,
            model=arguments.model,
            scale=arguments.scale,
            figure=arguments.figure,
            size=arguments.size,
            folder=arguments.folder,
        )
