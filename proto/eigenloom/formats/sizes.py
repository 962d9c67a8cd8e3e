"""Sizes as people type them: the width, then the height, as in `151x225`."""

import re

from eigenloom.errors import InvalidInputError


def parse_size(text: str) -> tuple[int, int]:
    """Return the width and the height. For an option, use `type=console.option(parse_size)`."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*[xX×]\s*(\d{1,9})\s*", text)
    if not match:
        raise InvalidInputError(f"{text!r} is not a width and a height, such as 300x400")
    return int(match[1]), int(match[2])
