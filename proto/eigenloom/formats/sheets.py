"""The raw cells of a text or Excel table."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, is_number

MAX_BYTES = 512 << 20

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    """Every row of a file, titles and empty ones too, with the line that it is on."""

    source: str  # the file, and the worksheet where there are several
    rows: list[tuple[int, list[str]]]
    delimiter: str | None  # None for a workbook


def read_sheet(path: Path) -> Sheet:
    if not path.exists() or path.is_dir():
        raise InvalidInputError(f"There is no table at {path}.")
    _check_size(path, path.stat().st_size)
    content = path.read_bytes()
    if content.startswith(_WORKBOOK_STARTS):
        return _read_workbook(path, content)
    return _read_text(path, content)


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(
            f"{path} holds {size >> 20} MB, and a table may hold {MAX_BYTES >> 20}. Split it."
        )


def _read_text(path: Path, content: bytes) -> Sheet:
    from charset_normalizer import from_bytes

    # A table holds too little prose to judge by, so the first encoding that fits every byte wins.
    decoded = from_bytes(content, steps=1, chunk_size=1, cp_isolation=_ENCODINGS).best()
    if decoded is None or "\0" in str(decoded):
        raise InvalidInputError(f"{path} is not a table in a known encoding. Save it as CSV UTF-8.")
    text = str(decoded).rstrip("\x1a")
    declared = re.match(r'"?sep=(.)"?(?=[\r\n])', text)
    if declared:
        text = text[declared.end() :]
    delimiter = declared[1] if declared else _delimiter(text)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, list(map(str.strip, cells))))
            line = reader.line_num + 1
        if rows and reader.line_num > rows[-1][0] and text.count('"') % 2:
            line = rows[-1][0]
            raise csv.Error("a quotation mark is never closed")
    except csv.Error as error:
        raise InvalidInputError(f"{path}, line {line}, cannot be read: {error}.") from error
    return Sheet(str(path), rows, delimiter)


def _delimiter(text: str) -> str:
    """Return the mark that cuts most rows into the same number of cells.

    csv.Sniffer will not do: it takes decimal commas for delimiters, and trips on title rows.
    """
    lines = [line for line in text[: 1 << 20].splitlines() if line.strip()][:_SAMPLE_ROWS]

    def agreement(delimiter: str) -> int:
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            widths = Counter(len(row) for row in rows if len(row) > 1)
        except csv.Error:  # With the wrong mark, a long line is one oversized cell.
            return 0
        return max(widths.values(), default=0)

    # Of equals the first wins: a comma may be a decimal mark, and the others cannot.
    best = max("\t;|,", key=agreement)
    # np.savetxt and R's write.table part their cells by spaces.
    words = lines[-1].split() if lines else []
    spaced = len(words) > 1 and all(is_number(w) or is_missing(w) or '"' in w for w in words)
    bare = not any(word.endswith((",", ";")) for word in words) and "\t" not in "".join(lines[-1:])
    return " " if spaced and bare and agreement(" ") >= agreement(best) else best


def _read_workbook(path: Path, content: bytes) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                _check_size(path, sum(entry.file_size for entry in archive.infolist()))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            workbook.get_sheet_by_name(entry.name)
            for entry in workbook.sheets_metadata
            if entry.visible == SheetVisibleEnum.Visible
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InvalidInputError(
            f"{path} is damaged, locked or not a workbook ({error}). Save it again, or as CSV."
        ) from error
    filled = [sheet for sheet in sheets if sheet.height]
    if not filled:
        return Sheet(str(path), [], None)
    # A cover sheet of notes has one column.
    sheet = next((sheet for sheet in filled if sheet.width > 1), filled[0])
    cells = [list(map(_text, row)) for row in sheet.to_python()]
    source = f"{path}, sheet {sheet.name}" if len(filled) > 1 else str(path)
    return Sheet(source, list(enumerate(cells, (sheet.start or (0, 0))[0] + 1)), None)


def _text(value: object) -> str:
    """Return a workbook's cell as it would stand in a CSV file."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()
