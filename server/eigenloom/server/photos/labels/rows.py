"""Which rows of a table of labels may be averaged.

One rule serves every layout. Rows are first parted by trait, and summaries are left out. Then any
column that still sorts a face's rows into kinds must be known to tell repeats of one measure apart.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat

from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, is_number
from eigenloom.formats.tables import Table
from eigenloom.server.photos.labels.cells import filled, has_digit, plain_word, varies
from eigenloom.server.photos.labels.headings import Role, role_of
from eigenloom.server.photos.labels.summaries import (
    names_a_spread,
    refuse_computed,
    summaries_among,
)
from eigenloom.server.photos.notes import listed, note

_TIME = re.compile(r"\d:\d\d|\d[/.-]\d\d?[/.-]\d")
_ROW_NUMBERS = re.compile(r"column 1|unnamed: 0|x|#|no\.?|nr\.?", re.IGNORECASE)


@dataclass(frozen=True)
class Rows:
    table: Table
    faces: list[int]  # of each row; all alike where every row is about every face
    roles: dict[int, Role]  # of the columns that neither name faces nor belong to one
    face_columns: Sequence[int] = ()

    def select(self, indices: list[int]) -> "Rows":
        if len(indices) == len(self.faces):
            return self
        faces = [self.faces[at] for at in indices]
        return replace(self, table=self.table.select(indices), faces=faces)

    def doubting(self, columns: list[int]) -> "Rows":
        """Return the rows with these columns' headings set aside."""
        return replace(self, roles=self.roles | dict.fromkeys(columns, Role.UNKNOWN))

    def having(self, *roles: Role) -> list[int]:
        return [at for at, role in self.roles.items() if role in roles]

    @cached_property
    def varying(self) -> list[int]:
        """The columns in which the rows of some face differ."""
        if len(set(self.faces)) == len(self.faces):
            return []
        return [at for at in self.roles if varies(self.table.cells(at), self.faces)]

    @cached_property
    def raters(self) -> list[str] | None:
        """Who gave each row, if the table says."""
        columns = self.having(Role.RATER)
        columns = [at for at in columns if at in self.varying] or columns
        # An `id` beside the raters may only count the rows.
        return min(map(self.table.cells, columns), key=lambda cells: len(set(cells)), default=None)

    @cached_property
    def givers(self) -> list[tuple[int, str]]:
        """Each row's face and rater."""
        return list(zip(self.faces, self.raters or [""] * len(self.faces), strict=True))

    @cached_property
    def averaged(self) -> list[int]:
        """The columns of numbers that may be what was measured, where rows are a face's."""
        numeric = [at for at in self.varying if any(map(is_number, set(self.table.cells(at))))]
        measured = [at for at in numeric if self.roles[at] in (Role.ANSWER, Role.UNKNOWN)]
        if measured or len(set(self.givers)) == len(self.givers):
            return measured
        return [at for at in numeric if self.roles[at] in (Role.TIMING, Role.ABOUT_RATER)]


def traits_down(
    table: Table, naming: int, faces: list[int], notes: list[str]
) -> tuple[dict[str, list[int]], list[int]]:
    """Return the rows of each trait, or of "", and the columns that name the traits.

    Column `naming` gives each row's face.
    """
    roles = {at: role_of(heading) for at, heading in enumerate(table.columns) if at != naming}
    rows = _as_they_behave(Rows(table, faces, roles))
    if answers := [at for at in rows.having(Role.TRAIT) if not _names_traits(rows, at)]:
        rows = rows.doubting(answers)
    return _divided(rows, notes), rows.having(Role.TRAIT)


def traits_along(table: Table, columns: list[int], notes: list[str]) -> dict[str, Table]:
    """Return the rows of each label, where `columns` are each a face's. Raters make one label."""
    if not table.rows:
        return {}
    roles = {at: role_of(table.columns[at]) for at in _beside_faces(table, columns)}
    rows = Rows(table, [0] * len(table.rows), roles, columns)
    cells = {row[at] for row in table.rows for at in columns}
    words = {cell for cell in cells if not (is_number(cell) or is_missing(cell))}
    worded = [
        row[columns[0]] in words and all(row[at] in words for at in columns) for row in table.rows
    ]
    if not rows.having(Role.TRAIT) and 0 in roles and any(worded) and not all(worded):
        rated = rows.select([at for at, is_worded in enumerate(worded) if not is_worded])
        if rows.having(Role.RATER, Role.ABOUT_RATER):
            lines = [f"line {n}" for n, each in zip(table.lines, worded, strict=True) if each]
            notes += note(f"Rows of {table.source} that hold only words, left out", lines)
            rows = rated
        elif len(rated.faces) > 1 and all(map(has_digit, rated.table.cells(0))):
            raise _traits_or_raters(rows, [0])
        else:
            rows = replace(rows, roles={**roles, 0: Role.TRAIT})
    traits = _divided(_as_they_behave(rows), notes)
    if len(traits.get("", ())) > 1:
        notes.append(f"Its {len(traits[''])} rows are taken for raters, and averaged.")
    return {name or table.name: rows.table.select(each) for name, each in traits.items()}


def _beside_faces(table: Table, columns: list[int]) -> Iterator[int]:
    """Yield the columns that belong to no face, whether one of this set or one that it lacks."""

    def looks(at: int) -> tuple[bool, bool]:
        return has_digit(table.columns[at]), any(is_number(row[at]) for row in table.rows)

    faces = set(map(looks, columns))
    for at in sorted(set(range(len(table.columns))) - set(columns)):
        heading = table.columns[at]
        is_known = role_of(heading) is not Role.UNKNOWN or _ROW_NUMBERS.fullmatch(heading)
        cells = filled(table.cells(at))
        is_worded = at < columns[0] and not all(map(is_number, cells))
        if is_known or looks(at) not in faces or (is_worded and (at == 0 or looks(at)[1])):
            yield at


def _as_they_behave(rows: Rows) -> Rows:
    """Doubt a `rater_task` that changes within a rater, and an `id` that holds only words."""
    table = rows.table
    false = [
        at
        for at in rows.having(Role.RATER)
        if table.columns[at].casefold() == "id" and not any(map(has_digit, table.cells(at)))
    ]
    if (attributes := rows.having(Role.ABOUT_RATER)) and (raters := rows.raters):
        false += [at for at in attributes if varies(table.cells(at), raters)]
    return rows.doubting(false) if false else rows


def _names_traits(rows: Rows, column: int) -> bool:
    """Does a column with a trait's heading say what another measures? `label` may be the answer."""
    table, cells = rows.table, rows.table.cells(column)
    heading = table.columns[column].casefold()
    if column not in rows.varying:
        numbers = (any(map(is_number, table.cells(at))) for at in rows.having(Role.UNKNOWN))
        # A trait left blank may be another one, and is refused as the rows are parted.
        if heading.startswith("trait") and "" in cells and rows.averaged:
            return True
        only = rows.having(Role.TRAIT) == [column] and heading.startswith("trait")
        if only and varies(cells, [0] * len(cells)) and any(numbers):
            raise InvalidInputError(
                f"In {table.source}, each face has only one {table.columns[column]}, so a label "
                "would mix them. Save a file for each or, if it is a category, rename that column."
            )
        return False
    is_once = rows.raters and len(set(rows.givers)) == len(rows.givers)
    if heading.startswith("question") and is_once and all(map(is_number, filled(cells))):
        return False  # it may count the trials
    if not heading.startswith("label"):
        return len(rows.having(Role.TRAIT, Role.RATER, Role.COUNTER)) < len(rows.roles)
    counts = Counter(giver for giver, _ in set(zip(rows.givers, cells, strict=True)))
    has_values = any(at in rows.varying for at in rows.having(Role.ANSWER, Role.UNKNOWN))
    return has_values and 2 * sum(count > 1 for count in counts.values()) > len(counts)


def _divided(rows: Rows, notes: list[str]) -> dict[str, list[int]]:
    traits, summaries = {}, set()
    for trait, indices in _by_trait(rows).items():
        part = rows.select(indices)
        if part.varying:
            names = _names(part)
            left_out = summaries_among(part.table, names, are_raters=_are_raters(part, names))
            kept = [at for at, name in enumerate(names) if name not in left_out]
            part = part.select(kept)
            _refuse_unlike(part)
            _refuse_computed(part, [names[at] for at in kept])
            indices = [indices[at] for at in kept] if left_out else indices
            summaries |= left_out
        traits[trait] = indices
    notes += note(f"Summary rows of {rows.table.source}, left out", sorted(summaries))
    return traits


def _by_trait(rows: Rows) -> dict[str, list[int]]:
    """Part the rows by each column of traits that parts them further, as in `trust.mean`."""
    table = rows.table
    traits = {"": list(range(len(rows.faces)))}
    for column in rows.having(Role.TRAIT):
        cells = table.cells(column)
        words = {cell: plain_word(cell) for cell in set(cells)}
        parts = defaultdict(list)
        for trait, indices in traits.items():
            for at in indices:
                parts[trait, words[cells[at]]].append(at)
        if "" not in traits and len(parts) == len(traits):
            continue
        if "" in words:
            raise InvalidInputError(
                f"{table.source}, line {table.lines[cells.index('')]}, has nothing under "
                f"{table.columns[column]}. Fill it in on every row."
            )
        traits = {".".join(filter(None, words)): indices for words, indices in parts.items()}
    return traits


def _names(rows: Rows) -> list[str]:
    """Return what each row is called: its rater's name, or a summary's."""
    names = rows.raters or [""] * len(rows.faces)
    if rows.face_columns:
        # In a spreadsheet, a summary is named in any free cell beside it.
        beside = [at for at, role in rows.roles.items() if role is not Role.TRAIT]
        names = [
            name or next((row[at] for at in beside if row[at] and at < rows.face_columns[0]), "")
            for name, row in zip(names, rows.table.rows, strict=True)
        ]
    return names


def _are_raters(rows: Rows, names: list[str]) -> bool:
    """Does a heading say so, or do most of the names hold a number, each its own?"""
    if rows.raters:
        return True
    numbered = list(filter(has_digit, names))
    return len(set(numbered)) == len(numbered) > len(names) / 2


def _refuse_computed(rows: Rows, names: list[str]) -> None:
    table = rows.table
    if rows.face_columns:
        counts = Counter(names)
        names = [
            name if name and counts[name] == 1 else str(line)
            for name, line in zip(names, table.lines, strict=True)
        ]
        cells = (zip(names, repeat(at), table.cells(at)) for at in rows.face_columns)
        refuse_computed(table, names, chain.from_iterable(cells))
    elif rows.raters:
        for at in rows.averaged:
            refuse_computed(table, names, zip(names, rows.faces, table.cells(at), strict=True))


def _refuse_unlike(rows: Rows) -> None:
    """Refuse rows that may measure different things."""
    table = rows.table
    if not rows.face_columns:
        if not rows.averaged:
            return
        # An export's rows for showing a face, with no answer, are not averaged with anything.
        columns = list(map(table.cells, rows.averaged))
        blanks = [{cell for cell in set(cells) if is_missing(cell)} for cells in columns]
        if all(blanks):
            blank = set().union(*blanks)
            answers = enumerate(zip(*columns, strict=True))
            rows = rows.select([at for at, cells in answers if not blank.issuperset(cells)])
    if unknown := [at for at in rows.varying if _sorts_into_kinds(rows, at)]:
        raise _traits_or_raters(rows, unknown)


def _sorts_into_kinds(rows: Rows, column: int) -> bool:
    """Might a column that differs among a face's rows say that they measure different things?"""
    role, cells = rows.roles[column], rows.table.cells(column)
    if role in (Role.RATER, Role.CONDITION):
        return role is Role.CONDITION
    kinds = filled(cells)
    if role in (Role.ABOUT_RATER, Role.ANSWER):
        return not rows.raters and any(map(names_a_spread, kinds))
    if not rows.face_columns and column in rows.averaged:
        if rows.averaged == [column]:
            return False
        # Words among a measure's numbers, such as `excluded`, are strays.
        if 2 * sum(map(has_digit, kinds)) > len(kinds) and not _is_design(rows, cells):
            return False
    if not all(map(has_digit, kinds)):
        return True
    if role in (Role.COUNTER, Role.TIMING) or all(map(_TIME.search, kinds)):
        return False
    if all(map(is_number, kinds)) and (
        _ROW_NUMBERS.fullmatch(rows.table.columns[column])
        or any(not re.fullmatch(r"\d+(?:[.,]0+)?", kind) for kind in kinds)
    ):
        return False
    # Ids mostly differ from rater to rater, or from row to row, where kinds come again.
    if rows.raters and not varies(cells, rows.raters):
        return 2 * len(kinds) <= len(set(rows.raters))
    if rows.face_columns and (rows.raters or not rows.having(Role.ABOUT_RATER, Role.TIMING)):
        return True
    return 2 * len(kinds) <= sum(not is_missing(cell) for cell in cells)


def _is_design(rows: Rows, cells: list[str]) -> bool:
    """Unlike measures, a design's codes go with the rater, or come alike for each face."""
    if rows.raters and len(set(rows.faces)) > 1 and not varies(cells, rows.raters):
        return True
    repeated = len(set(rows.givers)) < len(rows.givers)
    given = defaultdict(list)
    for key, cell in zip(rows.givers if repeated else rows.faces, cells, strict=True):
        given[key].append(cell)
    several = [tuple(sorted(each)) for each in given.values() if len(each) > 1]
    if len(several) < 2:
        return False
    usual = Counter(sorted(several, key=len, reverse=True)).most_common(1)[0][0]
    # A trial may have been missed, or saved twice.
    return all(
        each == usual or (len(each) != len(usual) and set(each) <= set(usual)) for each in several
    )


def _traits_or_raters(rows: Rows, columns: list[int]) -> InvalidInputError:
    table, heading = rows.table, "label" if rows.face_columns else "trait"
    named = [f"{table.columns[at]!r} ({listed(filled(table.cells(at))[:3])})" for at in columns]
    first = table.columns[columns[0]]
    averaging = f"{first}_answer" if rows.raters else "rater"
    return InvalidInputError(
        f"In {table.source}, the rows differ in {listed(named)}, so they may not measure one "
        f"thing. Head such a column {heading} to keep its rows apart, or {averaging} to average "
        "them, or remove the rows that are not wanted."
    )
