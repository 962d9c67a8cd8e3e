"""A table of eye positions: a row for each photograph, with its name and two pupils."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.formats.tables import Table, read_table
from eigenloom.server.photos.labels.layout import find_layout
from eigenloom.server.photos.labels.matching import FaceFinder

_COORDINATES = ("left_x", "left_y", "right_x", "right_y")
_SIDES = {"left": ("left", "l", "le", "1"), "right": ("right", "r", "re", "2")}
_HEADINGS = {
    heading: f"{side}_{axis}"
    for side, spellings in _SIDES.items()
    for spelling in spellings
    for axis in "xy"
    for heading in (spelling + axis, axis + spelling)
}


def read_eyes(path: Path, names: Sequence[str]) -> tuple[dict[str, Floats], list[str]]:
    """Return the (2, 2) pupils of the faces that the table gives, and the rows that match none.

    Whose left "left" is varies between labs, so the eye further left in the picture comes first.
    """
    table = read_table(path, header_optional=False)
    coordinates = _coordinate_columns(table)
    others = [at for at in range(len(table.columns)) if at not in coordinates]
    naming = replace(
        table,
        columns=[table.columns[at] for at in others],
        rows=[[row[at] for at in others] for row in table.rows],
    )
    layout = find_layout(naming, FaceFinder(names), names) if others else None
    if layout is None or layout.column is None:
        raise InvalidInputError(f"{table.source} needs a column of file names, headed name.")
    positions = np.array([table.numbers(at) for at in coordinates], float).T.reshape(-1, 2, 2)
    eyes: dict[str, Floats] = {}
    unmatched = []
    rows = zip(naming.cells(layout.column), layout.found, positions, table.lines, strict=True)
    for cell, found, pupils, line in rows:
        if len(found) != 1:
            unmatched.append(f"{cell!r} (line {line})")
        elif np.isfinite(pupils).all():
            pupils = pupils[pupils[:, 0].argsort()]
            if not np.array_equal(eyes.setdefault(names[found[0]], pupils), pupils):
                raise InvalidInputError(
                    f"{table.source}, line {line}, gives {names[found[0]]} other eyes than an "
                    "earlier line does. Keep one of the two."
                )
    return eyes, unmatched


def _coordinate_columns(table: Table) -> list[int]:
    meanings = [
        _HEADINGS.get(re.sub(r"eye|pupil|[\W_]", "", heading.lower())) for heading in table.columns
    ]
    if wrong := [name for name in _COORDINATES if meanings.count(name) != 1]:
        raise InvalidInputError(
            f"{table.source} needs exactly one column {wrong[0]}. "
            f"Head its columns name, {', '.join(_COORDINATES)}."
        )
    return [meanings.index(name) for name in _COORDINATES]
