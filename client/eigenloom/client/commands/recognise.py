"""Say whether photographs show faces, and whose.

With no photograph, show the model's thresholds and how they did in cross-validation.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from eigenloom.client import InvalidInputError, Model, Neighbour, Recognition, Thresholds
from eigenloom.client.commands.photograph_arguments import (
    add_photograph_arguments,
    photographs_from,
)
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.client.photographs import CALLS_AT_ONCE
from eigenloom.formats.files import user_path
from eigenloom.formats.tables import write_table
from eigenloom.threads import map_ahead

_COLUMNS = (
    "photograph",
    "is_face",
    "identity",
    "distance_from_face_space",
    "nearest_face",
    "nearest_person",
    "nearest_distance",
    "verdict",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_photograph_arguments(parser, optional=True)
    add_server_arguments(parser)
    parser.add_argument(
        "--nearest",
        type=int,
        default=3,
        metavar="N",
        help="how many faces and persons to list (default: 3)",
    )
    parser.add_argument(
        "-o", "--output", type=user_path, metavar="FILE.csv", help="a table, one photograph a row"
    )


def run(arguments: argparse.Namespace) -> None:
    paths = photographs_from(arguments)
    output: Path | None = arguments.output
    if output and (not paths or output.suffix.lower() not in (".csv", ".tsv")):
        raise InvalidInputError("-o writes a table of photographs: give some, and a .csv file.")
    if arguments.nearest < 1:
        raise InvalidInputError(f"--nearest is {arguments.nearest}, but must be 1 or more.")
    rows, failed = [], 0
    with model_from(arguments) as model:
        _print_thresholds(model.thresholds)
        attempt = partial(_attempt, model, nearest=arguments.nearest)
        with closing(map_ahead(attempt, paths, CALLS_AT_ONCE)) as results:
            for path, found in zip(paths, results, strict=True):
                print(f"\n{path}: {found}", *_details(found), sep="\n  ", flush=True)
                rows.append([path.as_posix(), *_cells(found)])
                failed += isinstance(found, InvalidInputError)
    if output:
        write_table(output, _COLUMNS, rows)
        print(f"\nSaved {output}")
    if failed:
        raise InvalidInputError(f"{failed} of the {len(paths)} photographs could not be used.")


def _attempt(model: Model, path: Path, nearest: int) -> Recognition | InvalidInputError:
    """One photograph that cannot be used does not stop the others."""
    try:
        return model.recognise(path, nearest)
    except InvalidInputError as error:
        return error


def _details(found: Recognition | InvalidInputError) -> Iterator[str]:
    if isinstance(found, Recognition) and found.faces:
        yield f"From face space: {found.distance:.1f}"
        yield f"Nearest faces: {', '.join(map(_stated, found.faces))}"
        if found.persons:
            yield f"Nearest persons: {', '.join(map(_stated, found.persons))}"


def _stated(neighbour: Neighbour) -> str:
    return f"{neighbour.name} ({neighbour.distance:.1f})"


def _cells(found: Recognition | InvalidInputError) -> list[object]:
    if isinstance(found, InvalidInputError):
        return [*[None] * (len(_COLUMNS) - 2), str(found)]
    face, between = found.faces[0] if found.faces else (None, None)
    person = found.persons[0].name if found.persons else None
    distance = found.distance if found.faces else None
    return [found.is_face, found.identity, distance, face, person, between, found.verdict]


def _print_thresholds(limits: Thresholds) -> None:
    print(
        f"A face lies within {limits.face:.1f} grey levels of face space, and within "
        f"{limits.relative:.2f} of its own contrast."
    )
    print(limits.note or f"A person is named within {limits.identity:.1f} of a learned face.")
    print("In cross-validation on the learned faces:")
    for name, (count, tested) in limits.rates.items():
        print(f"  {name}: {count} of {tested} ({count / tested:.0%})")
