"""A photograph as the model sees it, and what the memory recalls from a damaged key."""

from dataclasses import dataclass
from typing import NamedTuple

from eigenloom.arrays import Pixels
from eigenloom.client import Recall, Recognition, keys
from eigenloom.client.window.state.faces import Face


@dataclass(frozen=True, eq=False)
class Examination:
    kind: str  # what to call it: a canvas's picture is no photograph
    recognition: Recognition
    image: Pixels  # aligned as the model's own faces were
    face: Face  # its reconstruction
    reconstruction: Pixels
    nearest: list[int]  # the numbers of `recognition.faces`


class Damage(NamedTuple):
    hidden: str  # one of `keys.PARTS`, or "nothing"
    noise: int
    hebbian: bool

    def __str__(self) -> str:
        hidden = f"{self.hidden} hidden" if self.hidden in keys.PARTS else ""
        noise = f"noise {self.noise}" if self.noise else ""
        return " · ".join(filter(None, (hidden, noise))) or "undamaged"


class Recollection(NamedTuple):
    key: Pixels
    recall: Recall
    face: Face
