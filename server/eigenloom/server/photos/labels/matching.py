"""Finding the faces that a table's cell names."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from eigenloom.formats.files import LANDMARK_SUFFIXES, PICTURE_SUFFIXES
from eigenloom.server.photos.labels.persons import loose, person_number, prefixes

Found = tuple[int, ...]
"""The indices of some faces."""

_Index = dict[tuple[str, ...], Found]


class FaceFinder:
    """Finds faces whatever the extension, case, punctuation, leading zeros or R's leading X."""

    def __init__(self, names: Sequence[str], persons: Sequence[str] | None = None) -> None:
        self._exact = {name: (index,) for index, name in enumerate(names)}
        files = [name.rpartition("/")[2] for name in names]
        self._names = _only(_index(map(_without_suffix, names)))
        self._files = _only(_index(map(_without_suffix, files)))
        self._persons = _index(persons or ())
        numbers = _index(person_number(person) or "" for person in persons or ())
        # Where `male/1_a` and `female/1_a` both exist, `1` could mean either.
        starts = {
            key: found
            for key, found in _index(prefixes(names)).items()
            if len({files[index] for index in found}) == len(found)
        }
        folders = _index(name.rpartition("/")[0] for name in names)
        self._tiers = (self._names, self._persons, numbers, self._files, starts, folders)

    def find(self, cell: str) -> Found:
        """Return the one face that `cell` names, or else all those of the person that it names.

        A cell that could mean either of two faces finds neither.
        """
        path = cell.strip().replace("\\", "/")
        bare = _without_suffix(path)
        if found := self._exact.get(path) or self._exact.get(bare):
            return found
        # R puts an X before a heading that starts with a digit; pandas turns 7 into 7.0.
        for spelling in (bare, re.sub(r"^[Xx](?=\d)|\.0$", "", bare)):
            key = loose(spelling)
            for tier in self._tiers:
                if key in tier:
                    return tier[key]
        # The table may give a longer path than the face's name, as in `C:/photos/s1/2.pgm`.
        parts = bare.split("/")
        tails = (loose("/".join(parts[start:])) for start in range(1, len(parts)))
        return next((self._names[tail] for tail in tails if tail in self._names), ())


def _without_suffix(name: str) -> str:
    stem, dot, ending = name.rpartition(".")
    suffix = dot + ending.lower()
    return stem if suffix in PICTURE_SUFFIXES or suffix in LANDMARK_SUFFIXES else name


def _index(texts: Iterable[str]) -> _Index:
    found = defaultdict(list)
    for index, text in enumerate(texts):
        found[loose(text)].append(index)
    return {key: tuple(indices) for key, indices in found.items() if key}


def _only(index: _Index) -> _Index:
    return {key: found for key, found in index.items() if len(found) == 1}
