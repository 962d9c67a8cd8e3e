"""Telling raters from the rows that summarise them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import dropwhile, filterfalse

import numpy as np

from eigenloom.arrays import LARGEST_LABEL, Floats
from eigenloom.errors import InvalidInputError
from eigenloom.formats.numbers import is_missing, readings
from eigenloom.formats.tables import Table
from eigenloom.server.photos.labels.cells import has_digit
from eigenloom.server.photos.notes import listed

_STATISTIC = re.compile(
    r"(?<![^\W_])(?:means?|averages?|avg|median|totals?|overall|sum|count|minimum|maximum|variance"
    r"|std|st\W*dev|stddev|stderr|deviation|error|raters|ratings)(?![^\W_])|\d ?%|\bn ?=",
    re.IGNORECASE,
)
# These are people's names and initials too.
_SHORT = re.compile(r"(?:m|n|min|max|s\.?[de]|sem|ci)\.?(?: ?\(.*\))?", re.IGNORECASE)
_SPREAD = re.compile(r"s\.?d\.?|std|st\W*dev|(?:standard )?deviation|variance", re.IGNORECASE)
_MOST_SUMMARIES = 8
_FEWEST_FACES = 3  # on fewer, a rater may well match a statistic by chance
_ENOUGH_FACES = 20
_ROUNDING = 0.051  # to one decimal place


def summaries_among(table: Table, names: list[str], *, are_raters: bool) -> set[str]:
    """Return those of the rows' `names` that are surely statistics, and refuse any in doubt.

    Unless they `are_raters`, the names may be anything, such as the raters' sexes.
    """
    counts = Counter(names)
    order = list(counts)
    if len(order) < 2:
        return set()
    # A word that several raters share, such as an `average` income, is no summary, nor a man's M.
    rare = [name for name in order if are_raters or counts[name] == 1]
    sure = set(filter(_STATISTIC.search, rare))
    short = {
        name for name in filter(_SHORT.fullmatch, rare) if are_raters or name not in ("M", "m")
    }
    others = [name for name in order if name not in sure and name not in short]
    if not others or (sure and not are_raters and sum(counts[name] for name in others) < 2):
        raise InvalidInputError(
            f"The rows of {table.source} ({listed(order[:3])}) seem to be summaries, which cannot "
            "be averaged. Keep only the means, or head their column trait to keep them apart."
        )
    # What follows the raters' first summary is no rater.
    footer = list(dropwhile(lambda name: name not in sure, order[order.index(others[0]) :]))
    words = {name for name in filterfalse(has_digit, rare) if not is_missing(name)} - sure - short
    codes = list(filter(has_digit, others))
    if are_raters and 2 * len(codes) > len(others):
        if sure or any(name.casefold() in ("m", "n", "sd") for name in short):
            sure |= short
        starts = {code[:2] for code in codes}  # a random code, R_aBc, may lack a digit
        doubtful = {name for name in words if not (name[:2] in starts and "_" in name)}
        remedy = "a number"
    else:
        sure |= short.intersection(footer)
        doubtful = words.intersection(footer)
        remedy = "a fuller name, above any summaries"
    doubtful |= short - sure
    if are_raters and len(others) > 2 and not others[-1]:
        doubtful.add("")
    if doubtful:
        raise _rater_or_summary(table, names, min(doubtful, key=order.index), remedy)
    return sure


def names_a_spread(cell: str) -> bool:
    """Unlike `average` or `mean`, these words are no rater's answer."""
    return bool(_SPREAD.fullmatch(cell))


def refuse_computed(table: Table, names: list[str], values: Iterable[tuple[str, int, str]]) -> None:
    """Refuse a last rater, in any language, whose values are a statistic of those above.

    `values` are cells, each after its rater's name and its face.
    """
    order = list(dict.fromkeys(names))
    if len(order) < 3 or has_digit(order[-1]):
        return
    given: dict[int, dict[str, str]] = defaultdict(dict)
    for name, face, cell in values:
        if face in given or len(given) < _ENOUGH_FACES:
            given[face][name] = cell
    cells = [[each.get(name, "") for each in given.values()] for name in order]
    number = {cell: min(readings(cell).values(), default=np.nan) for cell in set().union(*cells)}
    grid = np.ma.masked_invalid([[number[cell] for cell in row] for row in cells])
    grid = np.ma.masked_outside(grid, -LARGEST_LABEL, LARGEST_LABEL)
    for raters in range(max(2, len(order) - _MOST_SUMMARIES), len(order)):
        above = grid[:raters]
        mean, sd = above.mean(0), above.std(0, ddof=1)
        statistics = [sd, above.std(0), sd / np.sqrt(raters), above.sum(0)]
        # A rater may happen on the mean where it is whole, and then does not move it.
        statistics += [mean] if (mean % 1).any() else []
        for name, row in zip(order[raters:], grid[raters:], strict=True):
            if any(_agrees(np.ma.compressed(row - each)) for each in statistics) and sd.any():
                raise _rater_or_summary(table, names, name, "a number")


def _agrees(differences: Floats) -> bool:
    return len(differences) >= _FEWEST_FACES and bool(np.all(np.abs(differences) < _ROUNDING))


def _rater_or_summary(table: Table, names: list[str], name: str, remedy: str) -> InvalidInputError:
    return InvalidInputError(
        f"{table.source}, line {table.lines[names.index(name)]}: "
        f"{repr(name) if name else 'a row with no name'} may be a rater or a summary of the "
        f"raters. Remove its rows, or give that rater {remedy}."
    )
