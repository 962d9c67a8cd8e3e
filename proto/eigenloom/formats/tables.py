"""Tables as spreadsheets really save them: CSV, TSV or Excel in, and CSV or TSV out."""

import csv
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import replacing
from eigenloom.formats.numbers import decimal_marks, is_missing, is_number, readings
from eigenloom.formats.sheets import read_sheet

_FORMULA = re.compile(r"'*\s*[=+@-]")
_PLAIN_BYTES = b"0123456789.,eE+-\n"
_HEAD_ROWS = 50


@dataclass(frozen=True)
class Table:
    """Named columns of cells without stray spaces. Every row is as wide as `columns`."""

    columns: list[str]  # one that the file leaves unnamed is "column 3"
    rows: list[list[str]]
    lines: list[int]  # where each row is in the file, counted from 1
    source: str  # what a message calls the file
    name: str = ""  # the file's, without its extension
    has_header: bool = True
    delimiter: str | None = ","  # None for a workbook

    def index(self, column: str | int) -> int:
        """Return the position of a column, named in any letter case or already a position."""
        if isinstance(column, int):
            return column
        wanted = column.strip().casefold()
        found = [at for at, name in enumerate(self.columns) if name.casefold() == wanted]
        if len(found) > 1:
            raise InvalidInputError(f"{self.source} has two columns {column!r}. Rename one.")
        if not found:
            shown = ", ".join(self.columns[:12]) + (", ..." if len(self.columns) > 12 else "")
            raise InvalidInputError(f"{self.source} has no column {column!r}. It has: {shown}.")
        return found[0]

    def cells(self, column: str | int) -> list[str]:
        at = self.index(column)
        return [row[at] for row in self.rows]

    def select(self, indices: Sequence[int]) -> "Table":
        """Return the table of just these rows."""
        rows, lines = [self.rows[at] for at in indices], [self.lines[at] for at in indices]
        return replace(self, rows=rows, lines=lines)

    def numbers(self, column: str | int) -> list[float | None]:
        """Return a column's values, with None for an empty cell, `NA`, `NaN` and the like.

        Whether `1,234` is about one or about a thousand is settled by the column's other cells,
        and then by the table's. Where they do not settle it, that is an error.
        """
        cells = self.cells(column)
        with suppress(ValueError):
            return _plain_numbers(cells)
        distinct = dict.fromkeys(cells)
        shown = decimal_marks(distinct)
        values: dict[str, float | None] = {}
        for cell in distinct:
            options = readings(cell)
            if len(set(options.values())) > 1:
                options = {mark: options[mark] for mark in self._marks_for(cell, shown)}
            if len(set(options.values())) == 1:
                values[cell] = options.popitem()[1]
            elif is_missing(cell):
                values[cell] = None
            else:
                raise self._unreadable(column, cells.index(cell), ambiguous=bool(options))
        return [values[cell] for cell in cells]

    def matrix(self, columns: Sequence[int]) -> Floats:
        """Return the (rows, columns) `numbers` of several columns, with NaN for None."""
        with suppress(ValueError):
            cells = [row[at] for row in self.rows for at in columns]
            return np.array(_plain_numbers(cells), float).reshape(len(self.rows), len(columns))
        return np.array([self.numbers(at) for at in columns], float).T

    def _marks_for(self, cell: str, shown: set[str]) -> set[str]:
        """Return the decimal marks that `1.234` or `1,234` may use, where its column shows some."""
        if self.delimiter is None:
            # A workbook's true numbers arrive with a point, which says nothing of its typed text.
            return {"."} if "." in cell else {","} if "," in shown else {".", ","}
        if marks := shown or self._marks:
            return marks
        # Spreadsheets save with semicolons only where the decimal mark is a comma.
        return {"."} if "." in cell and self.delimiter != ";" else {".", ","}

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(chain.from_iterable(self.rows))

    def _unreadable(self, column: str | int, row: int, *, ambiguous: bool) -> InvalidInputError:
        at = self.index(column)
        cell = self.rows[row][at]
        place = f"{self.source}, line {self.lines[row]}, {self.columns[at]}"
        if not ambiguous:
            return InvalidInputError(f"{place}: {cell!r} is not a number. Correct it, or write NA.")
        return InvalidInputError(
            f"{place}: {cell} may hold a decimal mark or a thousands mark. "
            f"Write {cell}0 or {re.sub('[.,]', '', cell)}."
        )


def read_table(path: Path, *, header_optional: bool = True) -> Table:
    """Read a table, passing over title rows and empty rows and columns.

    A file that starts with a row of numbers has no header, unless `header_optional` is false.
    """
    sheet = read_sheet(path)
    filled = [(line, row) for line, row in sheet.rows if any(row)]
    if not filled:
        raise InvalidInputError(f"{sheet.source} is empty.")
    filled = filled[_count_titles(filled[:_HEAD_ROWS]) :]
    has_header = not header_optional or _is_header([row for _, row in filled[:_HEAD_ROWS]])
    header = filled[0][1] if has_header else [""] * max(len(row) for _, row in filled)
    if has_header:
        filled = [(line, row) for line, row in filled if row != header]
        # R's write.table gives the column of row names no heading, not even an empty one.
        if sheet.delimiter != "," and {len(row) for _, row in filled} == {len(header) + 1}:
            header = ["", *header] if any(row[-1] for _, row in filled) else header
    width = len(header)
    for line, row in filled:
        if any(row[width:]):
            raise InvalidInputError(
                f"{sheet.source}, line {line}, has {len(row)} cells under {width} headings. "
                "Name every column, and put quotation marks round a cell that holds a comma."
            )
        row[width:] = []
        row.extend([""] * (width - len(row)))
        if "'" in "".join(row):
            row[:] = map(_unescaped, row)
    rows = [row for _, row in filled]
    used = [at for at in range(width) if header[at] or any(row[at] for row in rows)]
    if len(used) < width:
        rows = [[row[at] for at in used] for row in rows]
    columns = [_unescaped(header[at]) or f"column {at + 1}" for at in used]
    lines = [line for line, _ in filled]
    return Table(columns, rows, lines, sheet.source, path.stem, has_header, sheet.delimiter)


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Iterable[object]],
    weights: Iterable[Sequence[float]] = (),
) -> None:
    """Write CSV, or TSV if `path` says so. No text becomes a formula, and None is left empty.

    Each row goes on with one of any float32 `weights`, in the nine digits that keep them exact.
    """
    if path.suffix.lower() in {".xlsx", ".xls", ".ods"}:
        raise InvalidInputError(f"Tables are written as CSV: name the file {path.stem}.csv.")
    with tempfile.TemporaryFile(
        "w+", encoding="utf-8", errors="backslashreplace", newline=""
    ) as text:
        writer = csv.writer(text, delimiter="\t" if path.suffix.lower() == ".tsv" else ",")
        for row, values in zip_longest(chain([columns], rows), chain([()], weights), fillvalue=()):
            cells = [_escaped(cell) if isinstance(cell, str) else cell for cell in row]
            writer.writerow(cells + ("%.9g " * len(values) % tuple(values)).split())
        text.seek(0)
        # Excel garbles accents without a byte-order mark, and simple scripts trip on one.
        encoding = "utf-8" if all(map(str.isascii, text)) else "utf-8-sig"
        text.seek(0)
        with replacing(path) as partial, partial.open("w", encoding=encoding, newline="") as file:
            shutil.copyfileobj(text, file)


def _plain_numbers(cells: list[str]) -> list[float | None]:
    """Read cells in one sweep, or raise ValueError if they hold anything that needs thought."""
    text = "\n".join(cells)
    marks = {mark for mark in ".," if mark in text}
    shown = next(filter(None, (decimal_marks([cell]) for cell in cells)), None) if marks else marks
    if marks != shown or text.encode().translate(None, _PLAIN_BYTES):
        raise ValueError
    return list(map(float, [cell.replace(",", ".") for cell in cells] if "," in marks else cells))


def _escaped(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) and not is_number(text) else text


def _unescaped(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def _holds_values(row: list[str]) -> bool:
    return any(cell and (is_number(cell) or is_missing(cell)) for cell in row)


def _holds_only_values(row: list[str]) -> bool:
    return all(is_number(cell) or is_missing(cell) for cell in row)


def _count_titles(head: list[tuple[int, list[str]]]) -> int:
    """Count the rows above the table itself, given the first rows that are not empty."""
    widest = max(_count_filled(row) for _, row in head)
    for at, (line, row) in enumerate(head[:-1]):
        (next_line, following), filled = head[at + 1], _count_filled(row)
        # Data frames are saved with no heading over their row names.
        corner = following[0] and not row[0] and filled == widest - 1
        if corner or (_holds_only_values(row) and (filled > 1 or len(row) == len(following))):
            return at
        if 2 * filled <= widest:
            continue
        above_heading = not _holds_values(following) and _count_filled(following) >= filled
        set_apart = next_line > line + 1 and any(_holds_values(row) for _, row in head[at + 2 :])
        narrower = filled < _count_filled(following)
        if not (above_heading and (narrower or set_apart)):
            return at
    return len(head) - 1


def _is_header(head: list[list[str]]) -> bool:
    if not _holds_only_values(head[0]):
        return True
    # pandas heads a matrix's columns 0, 1, 2, and its row names with nothing.
    names = head[0][1:] if not head[0][0] else head[0]
    counting = names == [str(number) for number in range(len(names))]
    return counting and len(names) > 1 and bool(decimal_marks(chain.from_iterable(head[1:])))
