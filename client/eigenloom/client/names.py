"""Choosing a face: by its number, by its name, or by what a person typed."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.files import PICTURE_SUFFIXES

NumberOrName: TypeAlias = int | str
"""A face's number, from 1, or its name."""


class Names:
    """The names of one model's faces, in number order."""

    def __init__(self, model: str, faces: Sequence[str]) -> None:
        self.model = model
        self.faces = faces

    def number(self, face: NumberOrName) -> int:
        """Return a face's number. Text is a name, with or without its file's extension."""
        if isinstance(face, str):
            return self._numbers.get(face) or self.find(face)
        number = checked_integer(face, "A face")
        if not 1 <= number <= len(self.faces):
            raise NotFoundError(f"There is no face {number}: they run from 1 to {len(self.faces)}.")
        return number

    def find(self, text: str) -> int:
        """Return the number of the face that a person typed: `12`, `#12`, a name or its start."""
        text = text.strip()
        stem, _, extension = text.rpartition(".")
        named = self._numbers.get(text)
        if not named and f".{extension.lower()}" in PICTURE_SUFFIXES:
            named = self._numbers.get(stem)
        # Digits that start with 0 are a file's or a person's name, such as 030 in 030_03.jpg.
        typed = re.fullmatch(r"#(\d{1,9})|(0|[1-9]\d{0,8})", text)
        number = int(typed[1] or typed[2]) if typed else None
        if named and number and named != number <= len(self.faces):
            raise InvalidInputError(
                f"{text} is one face's number and another's name. Write #{number} for "
                f"{self.faces[number - 1]!r}, or #{named} for {text!r}."
            )
        if named or number is not None:
            return named or self.number(number or 0)
        alike = [name for name in self.faces if re.match(rf"{re.escape(text)}[\W_]", name)]
        if len(alike) == 1:
            return self._numbers[alike[0]]
        raise NotFoundError(
            f"Model {self.model!r} has no face {text!r}. Give a number from 1 to "
            f"{len(self.faces)}, or a name such as {(alike or self.faces)[0]!r}."
        )

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.faces, 1)}


def checked_integer(number: int, what: str) -> int:
    if isinstance(number, bool) or not isinstance(number, int | np.integer):
        raise InvalidInputError(f"{what} is chosen by a whole number, not {number!r}.")
    return int(number)
