"""The faces' weights. Those that have been fetched for one purpose serve the others too."""

from collections.abc import Iterator, Sequence

from eigenloom.arrays import Floats
from eigenloom.client import Model

_RECENT = 512
_BYTES_KEPT = 128 << 20  # if all are more than this, they are fetched each time, in parts
_AT_ONCE = 2000


class Profiles:
    """Only `known` answers without the network."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._recent: dict[int, Floats] = {}
        self._all: Floats | None = None

    def known(self, number: int) -> Floats | None:
        """Return a face's (rank,) profile, if it is at hand."""
        return self._recent.get(number) if self._all is None else self._all[number - 1]

    def fetch(self, numbers: Sequence[int]) -> Floats:
        """Return the (n, rank) profiles of some faces."""
        if self._all is not None:
            return self._all[[number - 1 for number in numbers]]
        profiles = self._model.profiles(numbers)
        recent = self._recent | dict(zip(numbers, profiles, strict=True))
        self._recent = dict(list(recent.items())[-_RECENT:])
        return profiles

    def fetch_all(self) -> Iterator[Floats]:
        """Yield the profiles of all the faces, in (n, rank) parts."""
        model = self._model
        numbers = range(1, len(model.faces) + 1)
        if 4 * model.rank * len(numbers) > _BYTES_KEPT:
            for first in range(0, len(numbers), _AT_ONCE):
                yield model.profiles(numbers[first : first + _AT_ONCE])
            return
        if self._all is None:
            self._all = model.profiles()
        yield self._all
