"""What is known of each face: whom it shows, and its values in tables of labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import TypeVar

from eigenloom.arrays import LARGEST_LABEL, Label
from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, is_number
from eigenloom.formats.tables import Table, read_table
from eigenloom.server.photos.labels.cells import plain_word, varies
from eigenloom.server.photos.labels.headings import Role, role_of
from eigenloom.server.photos.labels.layout import Layout, find_layout
from eigenloom.server.photos.labels.matching import FaceFinder, Found
from eigenloom.server.photos.labels.persons import (
    RULES,
    describe_persons,
    infer_rule,
    loose,
    persons_by,
    spelled_alike,
)
from eigenloom.server.photos.labels.rows import traits_along, traits_down
from eigenloom.server.photos.labels.stacking import refuse_stacked
from eigenloom.server.photos.notes import listed, note

Value = TypeVar("Value")

# Above this share of numbers, the other cells of a column are taken for strays and not categories.
_MOSTLY_NUMBERS = 0.6
_GAP_CODE = re.compile(r"(?:-9|-?(?:9+[6-9]|88+|77+|66+))\.0")
_FAR_OUTSIDE = 3  # times the range of the other values: 99 is an age, but not a rating
_SLIP = re.compile(r"(?!#).*\d")  # a spreadsheet's own #DIV/0! is none


@dataclass(frozen=True)
class Labelling:
    persons: tuple[str, ...] | None = None
    labels: dict[str, Label] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # sentences for the user


def read_label_tables(paths: Iterable[Path]) -> list[Table]:
    return [read_table(path, header_optional=False) for path in paths]


def label_faces(
    names: Sequence[str], tables: Sequence[Table] = (), person: str | None = None
) -> Labelling:
    """Join tables to the faces. `person` is folder, prefix, file or a column; None infers it."""
    rule = person or infer_rule(names)
    if rule is None:
        persons = None
        told = "The names do not say who is who. For recognition, say so with --person."
    else:
        persons = persons_by(rule, names) if rule in RULES else _persons_in(rule, tables, names)
        told = f"{describe_persons(persons)}, {'by' if person else 'inferred as'} --person {rule}."
    labelling = Labelling(persons, notes=[told])
    if tables:
        finder = FaceFinder(names, persons)
        for table in tables:
            layout = find_layout(table, finder, names)
            refuse_stacked(table, layout, finder)
            _add_labels(labelling, table, layout, names)
    return labelling


def _persons_in(column: str, tables: Sequence[Table], names: Sequence[str]) -> tuple[str, ...]:
    holding = [t for t in tables if column.casefold() in map(str.casefold, t.columns)]
    if not holding:
        known = listed([heading for table in tables for heading in table.columns])
        raise InvalidInputError(
            f"--person is {column!r}. Give folder, prefix, file or a column of --labels"
            + (f": {known}." if tables else ".")
        )
    table = holding[0]
    layout = find_layout(table, FaceFinder(names), names)
    if layout.column is None:
        raise InvalidInputError(f"--person {column} needs a row for each face in {table.source}.")
    cells = table.cells(column)
    # 01 and 1 are one person, but 1.01 and 1.1 are two.
    keys = [cell if is_number(cell) and not cell.isdigit() else loose(cell) for cell in cells]
    spelled = spelled_alike(cells, keys)
    given = _by_face(layout.found, [None if is_missing(c) else c for c in spelled], len(names))
    unsettled = [name for name, each in zip(names, given, strict=True) if len(set(each)) != 1]
    if unsettled:
        raise InvalidInputError(
            f"{table.source} gives no {column}, or more than one, for {listed(unsettled)}. "
            "Give each face one."
        )
    return tuple(each[0] for each in given)


def _add_labels(labelling: Labelling, table: Table, layout: Layout, names: Sequence[str]) -> None:
    matched = [at for at, found in enumerate(layout.found) if found]
    found = [layout.found[at] for at in matched]
    notes: list[str] = []
    if layout.column is None:
        labels = _labels_along(table, matched, found, names, notes)
        place, kind = "headings", "Columns"
        strays = [table.columns[at] for at, each in enumerate(layout.found) if not each]
    else:
        labels = _labels_down(table.select(matched), layout.column, found, names, notes)
        place, kind = f"column {table.columns[layout.column]}", "Rows"
        strays = [
            f"{row[layout.column]!r} (line {line})"
            for row, line, each in zip(table.rows, table.lines, layout.found, strict=True)
            if not each
        ]
    covered = {index for each in found for index in each}
    empty = [name for name, label in labels.items() if all(value is None for value in label)]
    added = []
    for name in (name for name in labels if name not in empty):
        added.append(f"{table.name}.{name}" if name in labelling.labels else name)
        if added[-1] in labelling.labels:
            raise InvalidInputError(
                f"{table.source} and an earlier table both give {added[-1]}. Rename one file."
            )
        labelling.labels[added[-1]] = labels[name]
    labelling.notes.append(
        f"{table.source} names {len(covered)} of {len(names)} faces in its {place}. "
        f"Labels: {listed(added) or 'none'}."
    )
    for heading, items in (
        (f"{kind} of {table.source} that name no one face or person", strays),
        (f"Faces not in {table.source}", [n for at, n in enumerate(names) if at not in covered]),
        (f"Columns of {table.source} with no value for any face, left out", empty),
    ):
        labelling.notes.extend(note(heading, items))
    labelling.notes.extend(notes)


def _labels_along(
    table: Table, columns: list[int], found: list[Found], names: Sequence[str], notes: list[str]
) -> dict[str, Label]:
    """Read a table with a column for each face. Its rows are raters, or else labels."""
    return {
        name: _label(
            name,
            [(rows, at, [each] * len(rows.rows)) for at, each in zip(columns, found, strict=True)],
            names,
            notes,
        )
        for name, rows in traits_along(table, columns, notes).items()
    }


def _labels_down(
    rows: Table, naming: int, found: list[Found], names: Sequence[str], notes: list[str]
) -> dict[str, Label]:
    """Read a table whose column `naming` gives each row's face. Another may give its trait."""
    keys = [each[0] for each in found]
    traits, naming_traits = traits_down(rows, naming, keys, notes)

    def part(indices: list[int]) -> tuple[Table, list[Found]]:
        if len(indices) == len(found):
            return rows, found
        return rows.select(indices), [found[at] for at in indices]

    parts = {trait: part(indices) for trait, indices in traits.items()}
    whole = {"": part(sorted(chain.from_iterable(traits.values())))}
    labels = {}
    for at, heading in enumerate(rows.columns):
        if at == naming or at in naming_traits:
            continue
        rows.index(heading)  # refuses two columns of one name
        if role_of(heading) is Role.RATER and varies(rows.cells(at), keys):
            continue
        by_trait = naming_traits and varies(rows.cells(at), keys)
        for trait, (table, faces) in (parts if by_trait else whole).items():
            name = f"{trait}.{heading}" if trait else heading
            labels[name] = _label(name, [(table, at, faces)], names, notes)
    return labels


def _label(
    name: str, parts: list[tuple[Table, int, list[Found]]], names: Sequence[str], notes: list[str]
) -> Label:
    """Make one label from some columns, each with the faces that its cells belong to."""
    cells = list(chain.from_iterable(table.cells(column) for table, column, _ in parts))
    found = list(chain.from_iterable(faces for _, _, faces in parts))
    counts = Counter(cells)
    numeric = {cell: is_number(cell) for cell in counts if not is_missing(cell)}
    count = sum(counts[cell] for cell, is_a_number in numeric.items() if is_a_number)
    if count >= _MOSTLY_NUMBERS * sum(counts[cell] for cell in numeric):
        strays = {cell for cell, is_a_number in numeric.items() if not is_a_number}
        numbers = _numbers(name, [part[:2] for part in parts], strays, notes)
        values = {each for each in numbers if each is not None}
        _refuse_gap_codes(name, parts[0][0], values)
        measures = _by_face(found, numbers, len(names))
        if any(len(set(each)) > 1 for each in measures):
            notes.append(f"{name} is a mean of values from {min(values):g} to {max(values):g}.")
        return tuple(fmean(each) if each else None for each in measures)

    tidy = {cell: " ".join(cell.split()) for cell in counts}
    words = {cell: plain_word(cell) for cell in tidy}
    spelled = spelled_alike([tidy[cell] for cell in cells], [words[cell] for cell in cells])
    missing = set(filter(is_missing, set(spelled)))
    given = _by_face(found, [None if c in missing else c for c in spelled], len(names))
    if count:
        notes.append(f"{name} mixes numbers with words, so it is read as categories.")
    torn = [face for face, each in zip(names, given, strict=True) if len(set(each)) > 1]
    notes += note(f"Rows disagree on {name}, so it is left unknown for", torn)
    return tuple(each[0] if len(set(each)) == 1 else None for each in given)


def _numbers(
    name: str, columns: list[tuple[Table, int]], strays: set[str], notes: list[str]
) -> list[float | None]:
    """Return the values of a label's columns, in which the `strays` are not numbers.

    A word such as `excluded` says that there is no value. `3o` or `65+` is one, written wrongly.
    """
    numbers: list[float | None] = []
    words: list[str] = []
    slips: list[str] = []
    for table, column in columns:
        cells = table.cells(column)
        if not strays.isdisjoint(cells):
            for cell, line in zip(cells, table.lines, strict=True):
                if cell in strays:
                    (slips if _SLIP.match(cell) else words).append(f"{cell!r} (line {line})")
            rows = [
                [*row[:column], "", *row[column + 1 :]] if row[column] in strays else row
                for row in table.rows
            ]
            table = replace(table, rows=rows)
        numbers += table.numbers(column)
    if slips:
        raise InvalidInputError(
            f"In {columns[0][0].source}, {name} holds numbers, but also {listed(slips)}. "
            "Write a plain number there, or NA."
        )
    notes += note(f"Words among the numbers of {name}, taken for no value", words)
    return numbers


def _refuse_gap_codes(name: str, table: Table, values: set[float]) -> None:
    """Refuse a number that a statistics package would put where there is no value."""
    for value in values:
        if abs(value) > LARGEST_LABEL:
            raise InvalidInputError(
                f"In {table.source}, {name} holds {value:g}, which is too large to be a measure. "
                "Write NA where there is no value."
            )
    codes = {value for value in values if _GAP_CODE.fullmatch(str(value))}
    if not (others := values - codes or {code for code in codes if code > 0}):
        return
    low, high = min(others), max(others)
    for code in sorted(codes):
        is_far = max(low - code, code - high) > max(_FAR_OUTSIDE * (high - low), abs(code) / 2)
        if is_far or code < 0 <= low:
            raise InvalidInputError(
                f"In {table.source}, {name} runs from {low:g} to {high:g}, but also holds "
                f"{code:.0f}. Write NA if that means no value, and {code:.0f}.001 if it is one."
            )


def _by_face(found: list[Found], values: Sequence[Value | None], count: int) -> list[list[Value]]:
    gathered: list[list[Value]] = [[] for _ in range(count)]
    for faces, value in zip(found, values, strict=True):
        if value is not None:
            for index in faces:
                gathered[index].append(value)
    return gathered
