"""Numbers as spreadsheets write them, with either decimal mark."""

import re
from collections.abc import Iterable

_MISSING = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "-", "–", "—", ".", "?"})
_GROUPING = " \u00a0\u202f\u2009'\u2019"
_EXPONENT = r"(?:[eE][+-]?\d+)?"


def _written_with(mark: str, other: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{other}{_GROUPING}]\d{{3}})+)"
    return re.compile(rf"[+−-]?(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+){_EXPONENT}\s?%?", re.ASCII)


_FORMS = {".": _written_with(".", ","), ",": _written_with(",", ".")}
_PLAIN = {
    mark: str.maketrans({mark: ".", "−": "-", **dict.fromkeys(other + _GROUPING + "%")})
    for mark, other in (".,", ",.")
}
_INFINITE = re.compile(r"[+-]?inf(?:inity)?", re.IGNORECASE)


def is_missing(cell: str) -> bool:
    """Say whether a cell is empty, or holds one of the usual signs for no value."""
    return cell.lower() in _MISSING


def readings(cell: str) -> dict[str, float]:
    """Return a cell's value under each decimal mark that makes a number of it."""
    if _INFINITE.fullmatch(cell):
        return dict.fromkeys(_FORMS, float(cell))
    scale = 100 if cell.endswith("%") else 1
    return {
        mark: float(cell.translate(_PLAIN[mark])) / scale
        for mark, form in _FORMS.items()
        if form.fullmatch(cell)
    }


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """Return the decimal marks of those cells that can be read only one way."""
    marks: set[str] = set()
    for cell in cells:
        if "." in cell or "," in cell:
            fitting = [mark for mark, form in _FORMS.items() if form.fullmatch(cell)]
            if len(fitting) == 1:
                marks.update(fitting)
    return marks
