"""Noticing a second table below the first, whose values would pass for more of the first's."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import sub

from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, is_number
from eigenloom.formats.tables import Table
from eigenloom.server.photos.labels.cells import filled, has_digit, plain_word
from eigenloom.server.photos.labels.headings import Role, role_of
from eigenloom.server.photos.labels.layout import Layout, heads_faces
from eigenloom.server.photos.labels.matching import FaceFinder

_PADDED = re.compile(r"0\d+")


def refuse_stacked(table: Table, layout: Layout, finder: FaceFinder) -> None:
    """Refuse new headings among the rows, and a break below which the same measures come again."""
    if len(table.rows) < 2:
        return
    skipped = _lines_skipped(table)
    faces: Sequence[Hashable]
    if layout.column is None:
        faces = [len(row) - row.count("") > 1 or is_number(max(row)) for row in table.rows]
    else:
        faces = layout.found
    named = [at for at, face in enumerate(faces) if face]
    if not named:
        return
    is_heading = _heading_test(table, layout, finder, table.rows[named[0]])
    titles, breaks = [], []
    for at in range(named[0] + 1, named[-1]):
        if layout.column is not None and faces[at]:
            continue
        row = table.rows[at]
        if is_heading(row, skipped[at] > 0):
            raise _stacked(table, at)
        if not faces[at] and len(row) - row.count("") == 1 and not is_number(title := max(row)):
            if skipped[at] or skipped[at + 1]:
                titles.append(at)
            elif not has_digit(title):
                breaks.append(at)

    roles = list(map(role_of, table.columns))
    if layout.column is not None:
        roles[layout.column] = Role.UNKNOWN
    # Without raters to tell by, one line passed over is as likely a page's heading, or a slip.
    fewest = 1 if Role.RATER in roles else 2
    breaks += [at for at, count in enumerate(skipped) if count >= fewest]
    # A title may name another trait, whoever rated it.
    for starts, telling in (titles, {Role.TRAIT}), (breaks, {Role.TRAIT, Role.RATER, Role.COUNTER}):
        if starts:
            columns = [table.cells(at) for at, role in enumerate(roles) if role in telling]
            _refuse_recurring(table, set(starts), zip(faces, *columns, strict=True))


def _lines_skipped(table: Table) -> list[int]:
    """Count the empty lines and repeated headings above each row, and 0 below the last."""
    steps = list(map(sub, table.lines[1:], table.lines))
    for at, step in enumerate(steps):
        if step > 1:  # a cell may run over several lines
            steps[at] -= "".join(table.rows[at]).count("\n")
    spacing = max(1, min(steps))  # some files have an empty line after every row
    return [0, *(max(0, step - spacing) for step in steps), 0]


def _heading_test(
    table: Table, layout: Layout, finder: FaceFinder, sample: list[str]
) -> Callable[[list[str], bool], bool]:
    """Return a test of whether a row, set apart or not, heads another table."""
    naming = layout.column
    if naming is None:
        headings = set(filter(_is_name, table.columns))

        def names_faces(row: list[str]) -> bool:
            return sum(_is_name(cell) and bool(finder.find(cell)) for cell in set(row[1:])) > 1

        return lambda row, set_apart: (
            (row[0] in headings and not is_number(row[0]))
            or len(headings.intersection(row[1:])) > 1
            or (set_apart and names_faces(row))
        )
    numeric = [at for at, cell in enumerate(sample) if at != naming and is_number(cell)]
    heading = plain_word(table.columns[naming])
    known = {
        cell
        for cell in filled(table.cells(naming))
        if plain_word(cell) == heading or (heads_faces(cell) and not has_digit(cell))
    }
    return lambda row, set_apart: (
        row[naming] in known
        or (
            set_apart
            and not any(map(is_number, row))
            and any(not is_missing(row[at]) for at in numeric)
        )
    )


def _is_name(cell: str) -> bool:
    """A face's 7 may be a rating too, but its 007 is not."""
    return not is_number(cell) or bool(_PADDED.fullmatch(cell))


def _refuse_recurring(table: Table, starts: set[int], keys: Iterable[tuple[Hashable, ...]]) -> None:
    """Each row's key starts with its face, if it has one."""
    start = 0
    first_seen: dict[Hashable, int] = {}
    for at, key in enumerate(keys):
        start = at if at in starts else start
        if key[0] and first_seen.setdefault(key, start) != start:
            raise _stacked(table, start)


def _stacked(table: Table, row: int) -> InvalidInputError:
    return InvalidInputError(
        f"{table.source} seems to hold a second table, from line {table.lines[row]}. Save each "
        "table as a file of its own or, if they are one, remove the lines that part them."
    )
