"""Say whether photographs show faces, and whose.

With no photograph, show the model's thresholds and how they did in cross-validation.
"""

import argparse
from pathlib import Path

from eigenloom.client import InvalidInputError, Model, Neighbour, Recognition, Thresholds
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.formats.tables import write_table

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
    parser.add_argument("photographs", nargs="*", type=Path, metavar="PHOTOGRAPH")
    add_server_arguments(parser)
    parser.add_argument(
        "--nearest", type=int, default=3, metavar="N", help="how many to list (default: 3)"
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE.csv", help="a table, one photograph a row"
    )


def run(arguments: argparse.Namespace) -> None:
    paths: list[Path] = arguments.photographs
    output: Path | None = arguments.output
    if output and (not paths or output.suffix.lower() not in (".csv", ".tsv")):
        raise InvalidInputError("-o writes a table of photographs: give some, and a .csv file.")
    with model_from(arguments) as model:
        _print_thresholds(model.thresholds)
        results = [_recognise(model, path, arguments.nearest) for path in paths]
    if output:
        write_table(output, _COLUMNS, [row for row, _ in results])
        print(f"Saved {output}")
    if failed := sum(not usable for _, usable in results):
        raise InvalidInputError(f"{failed} of the {len(paths)} photographs could not be used.")


def _recognise(model: Model, path: Path, nearest: int) -> tuple[list[object], bool]:
    """Print one photograph's result. One that cannot be used does not stop the others."""
    try:
        found = model.recognise(path, nearest)
    except InvalidInputError as error:
        print(f"\n{path}: {error}")
        return [path.as_posix(), *[None] * (len(_COLUMNS) - 2), str(error)], False
    print(f"\n{path}: {found.verdict}")
    if found.faces:
        print(f"  From face space: {found.distance:.1f}")
    for kind, neighbours in (("faces", found.faces), ("persons", found.persons)):
        if neighbours:
            print(f"  Nearest {kind}: {', '.join(map(_stated, neighbours))}")
    return [path.as_posix(), *_cells(found)], True


def _stated(neighbour: Neighbour) -> str:
    return f"{neighbour.name} ({neighbour.distance:.1f})"


def _cells(found: Recognition) -> list[object]:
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
