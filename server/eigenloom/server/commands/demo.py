"""Serve the demo's models on a free loopback port.

This is the server that `eigenloom demo` starts. Run it alone to try scripts against it.
"""

import argparse

from eigenloom.wire.addresses import Address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("faces", nargs="?", choices=["orl", "london"], default="orl")
    parser.add_argument(
        "--until-input-ends", action="store_true", help="stop when standard input is closed"
    )


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.demo_models import demo_models
    from eigenloom.server.service.catalogue import Catalogue
    from eigenloom.server.service.serving import serve

    catalogue = Catalogue(demo_models(arguments.faces))
    serve(catalogue, Address(port=0), until_input_ends=arguments.until_input_ends)
