"""The faces' weights. Those fetched for thumbnails serve again when a face is picked."""

from collections.abc import Sequence

from eigenloom.arrays import Floats
from eigenloom.client import Model

_RECENT = 512


class Profiles:
    """Only `known` answers without the network."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._recent: dict[int, Floats] = {}

    def known(self, number: int) -> Floats | None:
        """Return a face's (rank,) profile, if it is at hand."""
        return self._recent.get(number)

    def fetch(self, numbers: Sequence[int]) -> list[Floats]:
        """Return the (rank,) profile of each of some faces."""
        recent = self._recent
        if missing := [number for number in numbers if number not in recent]:
            recent = recent | dict(zip(missing, self._model.profiles(missing), strict=True))
            self._recent = dict(list(recent.items())[-_RECENT:])
        return [recent[number] for number in numbers]
