"""Comparing the cells of a table of labels."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence

from eigenloom.formats.numbers import is_missing

_DIGIT = re.compile(r"\d")


def plain_word(cell: str) -> str:
    """Return a trait or a category without what differs only in how it was typed."""
    return " ".join(unicodedata.normalize("NFKC", cell).casefold().split()).removesuffix(".")


def has_digit(cell: str) -> bool:
    return bool(_DIGIT.search(cell))


def filled(cells: Iterable[str]) -> list[str]:
    """Return each different cell that holds a value, in the order in which they first come."""
    return [cell for cell in dict.fromkeys(cells) if not is_missing(cell)]


def varies(cells: Sequence[str], within: Sequence[Hashable]) -> bool:
    """Do any two rows that are alike in `within` hold different values?"""
    first: dict[Hashable, str] = {}
    for key, cell in zip(within, cells, strict=True):
        if first.get(key) != cell and not is_missing(cell):
            earlier = first.setdefault(key, cell)
            if earlier != cell and plain_word(earlier) != plain_word(cell):
                return True
    return False
