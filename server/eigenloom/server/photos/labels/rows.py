"""What the rows of a table of labels are: raters to average, traits to keep apart, or neither."""

import re
import unicodedata

from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, is_number
from eigenloom.formats.tables import Table
from eigenloom.server.photos.notes import listed, note

_TRAIT_HEADINGS = {"label", "trait", "attribute", "measure", "variable", "dimension", "question"}
_RATER = re.compile("rater|observer|participant|subject|judge|respon", re.IGNORECASE)
_SUMMARY = re.compile(
    r"(?:(?:grand )?(?:mean|average|avg|median|total|sum|count|min|max)|minimum|maximum|variance"
    r"|s\.?[de]|sem|std|(?:st|std|standard)\W*(?:dev|deviation|err|error))\W?",
    re.IGNORECASE,
)
_SHORT_SUMMARIES = ("m", "n")  # which are initials and sexes too


def plain_word(cell: str) -> str:
    """Return a trait or a category without what differs only in how it was typed."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")


def trait_columns(table: Table) -> list[int]:
    """Return the columns whose headings say that they name what each row measures."""
    return [at for at, name in enumerate(table.columns) if name.casefold() in _TRAIT_HEADINGS]


def grouped_by(table: Table, column: int) -> dict[str, list[int]]:
    """Return the indices of the rows of each trait that a column names."""
    groups: dict[str, list[int]] = {}
    for at, cell in enumerate(table.cells(column)):
        if not cell:
            raise InvalidInputError(
                f"{table.source}, line {table.lines[at]}, has nothing under "
                f"{table.columns[column]}. Fill it in on every row."
            )
        groups.setdefault(plain_word(cell), []).append(at)
    return groups


def rows_of_each_label(table: Table, faces: list[int], notes: list[str]) -> dict[str, Table]:
    """Divide a table whose columns `faces` are each a face's. Raters make one label."""
    traits = trait_columns(table)
    is_worded = [
        not any(is_number(row[at]) or is_missing(row[at]) for at in faces) for row in table.rows
    ]
    if not traits and faces[0] > 0 and any(is_worded) and not all(is_worded):
        rated = table.select([at for at, worded in enumerate(is_worded) if not worded])
        if any(map(_RATER.match, table.columns[: faces[0]])):
            lines = [
                f"line {n}" for n, worded in zip(table.lines, is_worded, strict=True) if worded
            ]
            notes += note(f"Rows of {table.source} that hold only words, left out", lines)
            table = rated
        elif len(rated.rows) > 1 and all(map(_is_numbered, rated.cells(0))):
            raise _raters_or_labels(rated)
        else:
            traits = [0]
    if traits:
        return {name: table.select(rows) for name, rows in grouped_by(table, traits[0]).items()}
    return {table.name: _raters(table, faces[0], notes)} if table.rows else {}


def _raters(table: Table, first_face: int, notes: list[str]) -> Table:
    """Return the rows to average, having made sure that they are raters."""
    table = _without_summaries(table, first_face, notes)
    leads = table.cells(0) if first_face else []
    words = {lead for lead in leads if lead and not _is_numbered(lead)}
    if len(words) == len(leads) > 1 and not _RATER.match(table.columns[0]):
        raise _raters_or_labels(table)
    if _are_ids(leads):
        for lead, line in zip(leads, table.lines, strict=True):
            if lead in words and not is_missing(lead):
                raise InvalidInputError(
                    f"{table.source}, line {line}: among numbered raters, {lead!r} may be a "
                    "summary of them. Remove that row, or give it a number."
                )
    if len(table.rows) > 1:
        notes.append(f"Its {len(table.rows)} rows are taken for raters, and averaged.")
    return table


def _without_summaries(table: Table, first_face: int, notes: list[str]) -> Table:
    leads = [next(filter(None, row[:first_face]), "") for row in table.rows]
    summaries = {at for at, lead in enumerate(leads) if _SUMMARY.fullmatch(lead)}
    firsts = [cell.casefold() for cell in table.cells(0)]
    short = {firsts.index(each) for each in _SHORT_SUMMARIES if firsts.count(each) == 1}
    if _are_ids([cell for at, cell in enumerate(firsts) if at not in summaries | short]):
        summaries |= short
    if len(summaries) == len(leads):
        return table
    notes += note(
        f"Summary rows of {table.source}, left out", [leads[n] for n in sorted(summaries)]
    )
    return table.select([at for at in range(len(leads)) if at not in summaries])


def _is_numbered(cell: str) -> bool:
    return any(map(str.isdigit, cell))


def _are_ids(cells: list[str]) -> bool:
    """Do most of the cells hold a number, each its own?"""
    numbered = list(filter(_is_numbered, cells))
    return len(set(numbered)) == len(numbered) > len(cells) / 2


def _raters_or_labels(table: Table) -> InvalidInputError:
    return InvalidInputError(
        f"The rows of {table.source} ({listed(table.cells(0)[:3])}) may be labels to keep apart, "
        "or raters to average. Head their column label or rater."
    )
