"""List the models that a server offers."""

import argparse

from eigenloom.client.commands.server_options import add_server_arguments, server_from
from eigenloom.errors import NotFoundError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_server_arguments(parser, positional=True, model=False)


def run(arguments: argparse.Namespace) -> None:
    rows = [("NAME", "METHOD", "SIZE", "EIGENVECTORS", "LEARNED", "NOVEL", "HASH")]
    with server_from(arguments) as server:
        for model in map(server.model, server.models()):
            height, width, *colour = model.shape
            size = f"{width}x{height} {'colour' if colour else 'grey'}"
            learned = int(model.learned.sum())
            counts = str(model.rank), str(learned), str(len(model.faces) - learned)
            rows.append((model.name, model.method, size, *counts, model.hash[:12]))
    if len(rows) == 1:
        raise NotFoundError("The server has no model, or none that this token covers.")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        print("  ".join(map(str.ljust, row, widths)).rstrip())
