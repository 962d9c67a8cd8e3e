"""Asking the server to reconstruct, recognise and recall a photograph."""

from pathlib import Path

from eigenloom.client import InvalidInputError, Model, keys
from eigenloom.client.window.state.examinations import Damage, Examination, Recollection
from eigenloom.client.window.state.faces import Face, chosen

NEAREST = 5


def examine(model: Model, source: Path | Face) -> Examination:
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
    return Examination(kind, found, found.image, face, model.render(found.weights), nearest)


def recall(model: Model, photograph: Examination, damage: Damage) -> Recollection:
    image = photograph.image
    known = keys.known_without(image.shape, damage.hidden) if damage.hidden in keys.PARTS else None
    key = keys.damaged(image, known=known, noise=damage.noise)
    found = model.recall(
        key, rule="hebbian" if damage.hebbian else "widrow-hoff", known=known, original=image
    )
    note = f"{'Hebbian recall' if damage.hebbian else 'recalled'} · {damage}"
    return Recollection(key, found, chosen(photograph.face.title, note, found.weights))
