"""Where a table of labels names its faces: down one column, or along its headings."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_number
from eigenloom.formats.tables import Table
from eigenloom.server.photos.labels.matching import FaceFinder, Found

_ENDING = r"[._\s-]?(?:id|name|no|nr|number|code|file|path)?"
_FACE_WORDS = "face|file|image|img|item|photo|photograph|picture|stim|stimuli|stimulus|target"
# Columns of raters, trials and row numbers hold 1, 2, 3 too, so the heading has the first say.
_FACE, _PERSON, _OTHER, _COUNTER = range(4)
_HEADINGS = {
    _FACE: rf"(?:(?:{_FACE_WORDS})s?[._\s-]?){{1,2}}{_ENDING}",
    _PERSON: rf"(?:name|id|person|identity|model|actor|subject|participant){_ENDING}",
    _COUNTER: rf"(?:column \d+|unnamed: 0|x|#|no\.?|index|row|trial|order|rater|observer){_ENDING}",
}


@dataclass(frozen=True)
class Layout:
    column: int | None  # the one that names the faces; None where the headings do
    found: list[Found]  # for each row, or for each heading

    @property
    def count(self) -> int:
        """How many different faces or persons it names."""
        return len(set(self.found) - {()})


def find_layout(table: Table, finder: FaceFinder, names: Sequence[str]) -> Layout:
    """Choose the column, or the row of headings, that names the faces."""
    wide = Layout(None, [finder.find(heading) for heading in table.columns])
    columns = [_column_layout(table, at, finder) for at in range(len(table.columns))]
    if wide.found[0] and columns[0].count > wide.count and _kind(table.columns[0]) == _OTHER:
        raise InvalidInputError(
            f"{table.source} has no headings: its first row is about {table.columns[0]}. "
            "Add a row above it that names the columns."
        )
    columns = [
        layout
        for layout, heading, found in zip(columns, table.columns, wide.found, strict=True)
        if (not found or _kind(heading) != _OTHER) and _is_plausible(table, layout, len(names))
    ]
    most = max(layout.count for layout in [wide, *columns])
    if not most:
        example = f", and its first row starts with {table.rows[0][0]!r}" if table.rows else ""
        raise InvalidInputError(
            f"{table.source} names none of the faces, which are called {names[0]!r} and the like"
            f"{example}. Add a column of file names, headed face."
        )

    def standing(layout: Layout) -> tuple[float, int]:
        if layout.column is None:
            return _FACE + 0.5 if layout.count > 1 else _COUNTER, -layout.count
        kind = _kind(table.columns[layout.column])
        # A name matches a face on purpose, where a bare number may match one by chance.
        return kind / 10 if _is_worded(table, layout) else kind, -layout.count

    best, *others = sorted(
        (layout for layout in [*columns, wide] if 2 * layout.count >= most), key=standing
    )
    for other in others:
        # Persons who each have many rows may be the raters of what another column names.
        raters = (
            standing(best)[0] == _PERSON
            and standing(other)[0] < _COUNTER
            and other.count >= best.count
            and 2 * best.count <= len(table.rows)
        )
        if (raters or standing(other) == standing(best)) and other.found != best.found:
            rivals = [
                "the headings" if each.column is None else repr(table.columns[each.column])
                for each in (best, other)
            ]
            raise InvalidInputError(
                f"In {table.source}, either {' or '.join(rivals)} could name the faces. "
                "Head the right column, and no other, face."
            )
    if best.column is not None and standing(best)[0] >= _PERSON:
        _refuse_faces_within_headings(table, finder)
    return best


def heads_faces(heading: str) -> bool:
    """Is it a usual heading for the names of faces or persons?"""
    return _kind(heading) in (_FACE, _PERSON)


def _refuse_faces_within_headings(table: Table, finder: FaceFinder) -> None:
    """A survey heads its columns `001_03_rating`, and numbers its respondents as faces are."""
    mentions = {
        found: heading
        for heading in table.columns
        for part in (heading.rpartition("_")[0], heading.partition("_")[2])
        if len(part) > 2 and (found := finder.find(part))
    }
    if len(mentions) > 2:
        raise InvalidInputError(
            f"In {table.source}, headings such as {next(iter(mentions.values()))!r} mention faces. "
            "Head each of those columns with just its face's name or, if the rows are the faces, "
            "head their column face."
        )


def _column_layout(table: Table, column: int, finder: FaceFinder) -> Layout:
    cells = table.cells(column)
    found = {cell: finder.find(cell) for cell in set(cells)}
    return Layout(column, [found[cell] for cell in cells])


def _kind(heading: str) -> int:
    kinds = (kind for kind, form in _HEADINGS.items() if re.fullmatch(form, heading, re.IGNORECASE))
    return next(kinds, _OTHER)


def _is_plausible(table: Table, layout: Layout, faces: int) -> bool:
    """Rule out a column of ages or ratings, some of which are bound to be faces' numbers too."""
    assert layout.column is not None
    if layout.column == 0 or heads_faces(table.columns[layout.column]):
        return True
    named = {index for found in set(layout.found) for index in found}
    return _is_worded(table, layout) or 2 * len(named) > faces


def _is_worded(table: Table, layout: Layout) -> bool:
    """Does the column name faces by more than a number?"""
    assert layout.column is not None
    cells = zip(table.cells(layout.column), layout.found, strict=True)
    counts = Counter(cell for cell, found in cells if found)
    return 2 * sum(count for cell, count in counts.items() if not is_number(cell)) > counts.total()
