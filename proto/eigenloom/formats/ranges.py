"""Ranges of eigenvectors as people type them: `1-20,35`, counted from 1 and inclusive."""

import re

from eigenloom.errors import InvalidInputError, NotFoundError

_RANGE = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


def eigenvector_index(number: int, rank: int) -> int:
    """Return the array index of the eigenvector that a person calls `number`."""
    if not 1 <= number <= rank:
        raise NotFoundError(f"There is no eigenvector {number}: they run from 1 to {rank}.")
    return number - 1


def eigenvector_indices(text: str, rank: int) -> list[int]:
    """Return the sorted array indices of the eigenvectors that `text` lists."""
    chosen: set[int] = set()
    for part in re.split(r"[,;\s]+", re.sub(r"\s*[-–]\s*", "-", text).strip(" ,;")):
        match = _RANGE.fullmatch(part)
        if not match:
            raise InvalidInputError(f"{text!r} is not a list of eigenvectors, such as 1-20,35.")
        first = eigenvector_index(int(match[1]), rank)
        last = eigenvector_index(int(match[2] or match[1]), rank)
        if first > last:
            raise InvalidInputError(
                f"The range {part} runs backwards: write {last + 1}-{first + 1}."
            )
        chosen.update(range(first, last + 1))
    return sorted(chosen)


def chosen_eigenvectors(text: str, rank: int) -> list[int]:
    """As `eigenvector_indices`, where they are the ones to keep.

    A lone number is refused: it reads as a count, and the one eigenvector gives a plausible result.
    """
    indices = eigenvector_indices(text, rank)
    if text.strip().isdecimal() and (number := indices[0] + 1) > 1:
        raise InvalidInputError(
            f'For the first {number} eigenvectors write "1-{number}". For eigenvector {number} '
            f'alone write "{number}-{number}".'
        )
    return indices
