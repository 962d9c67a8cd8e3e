"""A photograph as the model sees it: reconstructed, recognised, and recalled from a damaged key."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from eigenloom.arrays import Pixels
from eigenloom.client import InvalidInputError, Model, Recall, Recognition, keys
from eigenloom.client.window.faces import Face, chosen

NEAREST = 5


@dataclass(frozen=True, eq=False)
class Photograph:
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


class Recalled(NamedTuple):
    key: Pixels
    recall: Recall
    face: Face


def examine(model: Model, source: Path | Face) -> Photograph:
    """Ask the server about a file, or about the picture of a face."""
    if isinstance(source, Face):
        name, found = source.caption[0], model.recognise(model.render(source.weights), NEAREST)
    else:
        name, found = source.name, model.recognise(source, NEAREST)
    if found.image is None or found.weights is None:
        raise InvalidInputError(f"{name}: {found.verdict}")
    face = chosen(name, "reconstructed", found.weights)
    nearest = [model.number(neighbour.name) for neighbour in found.faces]
    kind = "Canvas" if isinstance(source, Face) else "Photograph"
    return Photograph(kind, found, found.image, face, model.render(found.weights), nearest)


def recall(model: Model, photograph: Photograph, damage: Damage) -> Recalled:
    image = photograph.image
    known = keys.known_without(image.shape, damage.hidden) if damage.hidden in keys.PARTS else None
    key = keys.damaged(image, known=known, noise=damage.noise)
    found = model.recall(
        key, rule="hebbian" if damage.hebbian else "widrow-hoff", known=known, original=image
    )
    note = f"{'Hebbian recall' if damage.hebbian else 'recalled'} · {damage}"
    return Recalled(key, found, chosen(photograph.face.title, note, found.weights))
