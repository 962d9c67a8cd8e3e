"""The eigenvectors that a recall or an evaluation is asked to use."""

from eigenloom.errors import InvalidInputError
from eigenloom.formats.ranges import eigenvector_indices


def chosen_eigenvectors(text: str, rank: int) -> list[int]:
    """Return the indices that a range such as `1-20,35` lists.

    A lone number is refused: it reads as a count, and the one eigenvector gives a plausible result.
    """
    indices = eigenvector_indices(text, rank)
    if text.strip().isdecimal() and (number := indices[0] + 1) > 1:
        raise InvalidInputError(
            f'For the first {number} eigenvectors write "1-{number}". For eigenvector {number} '
            f'alone write "{number}-{number}".'
        )
    return indices
