"""The kinds of set. Each function chooses weights, and makes no picture.

`only` confines a change to "shape", "texture" or a range of eigenvectors such as "1-20".
`steps` asks for that many even steps from the first of the `sds` to the last.
"""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats
from eigenloom.client import Model, SavedWeights, Tone
from eigenloom.client.experiments.settings import check, plain, whole
from eigenloom.client.experiments.stimuli.axis_file import AxisReference, resolve_axis
from eigenloom.client.experiments.stimuli.design import MOST_STIMULI, Conditions, Design, Stimulus
from eigenloom.client.experiments.stimuli.references import (
    Named,
    Reference,
    as_text,
    groups,
    part,
    resolve,
)
from eigenloom.errors import InvalidInputError
from eigenloom.formats.ranges import eigenvector_index
from eigenloom.wire.weights import checked

SDS = (-3, -2, -1, 0, 1, 2, 3)
STRENGTHS = (-1, -0.5, 0, 0.5, 1, 1.5, 2)

_STEPS = whole(2, MOST_STIMULI)


def continuum(
    model: Model, a: Reference, b: Reference, steps: int = 11, *, only: str | None = None
) -> Design:
    """Even steps from one face to another, both ends included."""
    check("steps", plain(steps), _STEPS)
    start, end = resolve(model, a), resolve(model, b)
    change = (end.weights.astype(float) - start.weights) * part(model, only)

    def stimuli() -> Iterator[Stimulus]:
        for step in range(steps):
            share = step / (steps - 1)
            conditions: Conditions = {
                "face_a": start.name,
                "face_b": end.name,
                "share_b": round(share, 9),
            }
            yield Stimulus(f"morph {100 * share:.4g}%", start.weights + share * change, conditions)

    settings = {"a": start.name, "b": end.name, "steps": steps, "only": only}
    title = f"From {start.name} to {end.name}"
    return Design("continuum", model.hash, steps, stimuli, settings, title=title)


def caricatures(
    model: Model,
    faces: Reference | Sequence[Reference],
    strengths: Sequence[float] = STRENGTHS,
    *,
    norm: Reference = "average",
    only: str | None = None,
) -> Design:
    """Faces on a line: 0 is the norm, 1 the face, 2 a caricature and -1 its anti-face."""
    chosen, centre, moved = _each(model, faces), resolve(model, norm), part(model, only)
    levels = _finite(strengths, "strengths")

    def stimuli() -> Iterator[Stimulus]:
        for face, strength in product(chosen, levels):
            weights = face.weights + (strength - 1) * moved * (face.weights - centre.weights)
            conditions: Conditions = {"face": face.name, "norm": centre.name, "strength": strength}
            yield Stimulus(f"{face.name} x{strength:g}", weights, conditions)

    settings = {"faces": _names(chosen), "norm": centre.name, "strengths": levels, "only": only}
    count = len(chosen) * len(levels)
    return Design("caricature", model.hash, count, stimuli, settings, columns=len(levels))


def along_axis(
    model: Model,
    axis: AxisReference,
    sds: Sequence[float] = SDS,
    *,
    steps: int | None = None,
    faces: Reference | Sequence[Reference] = "average",
    only: str | None = None,
) -> Design:
    """Faces moved along an axis, a label's or a saved one, by some SDs of the label."""
    found = resolve_axis(model, axis)
    direction = found.direction * part(model, only)
    design = _moved(model, "axis", {found.name: direction}, _levels(sds, steps), faces)
    about = {"low": found.low, "high": found.high, "score": found.score, "p": found.p_value}
    title = f"{found.name}, from {found.low} to {found.high}"
    return replace(design, settings={**design.settings, **about, "only": only}, title=title)


def along_eigenvectors(
    model: Model,
    numbers: int | Sequence[int],
    sds: Sequence[float] = SDS,
    *,
    steps: int | None = None,
    faces: Reference | Sequence[Reference] = "average",
) -> Design:
    """Faces moved along each eigenvector, counted from 1, by some SDs of its weight."""
    directions: dict[str | float, Floats] = {}
    for number in np.ravel(numbers).tolist():
        at = eigenvector_index(number, model.rank)
        directions[number] = model.deviations * (np.arange(model.rank) == at)
    return _moved(model, "eigenvector", directions, _levels(sds, steps), faces)


def averages(model: Model, *labels: str) -> Design:
    """The average face for each value of a label, or each combination of several labels' values."""
    members = groups(model, labels)
    if not members:
        raise InvalidInputError(f"No face has a value for {' and '.join(labels) or 'no label'}.")

    profiles = model.profiles()

    def stimuli() -> Iterator[Stimulus]:
        for values, numbers in members.items():
            columns = {f"label_{label}": value for label, value in zip(labels, values, strict=True)}
            name = "mean " + " ".join(map(as_text, values))
            mean = profiles[np.subtract(numbers, 1)].mean(axis=0, dtype=float)
            yield Stimulus(name, mean, {**columns, "n_faces": len(numbers)})

    return Design("averages", model.hash, len(members), stimuli, {"labels": labels})


def ranges(
    model: Model,
    faces: Reference | Sequence[Reference],
    eigenvectors: str | Sequence[str],
    *,
    tone: Tone = "natural",
) -> Design:
    """Faces rebuilt from each range of eigenvectors, such as "1-20".

    The other weights are the average face's or, in the `stretch` tone, 0.
    """
    chosen = _each(model, faces)
    texts = [eigenvectors] if isinstance(eigenvectors, str) else list(eigenvectors)
    kept = {text: part(model, text) for text in texts}
    # An autoassociator's face is all but black without its first eigenvector.
    rest = model.average if tone == "natural" else 0

    def stimuli() -> Iterator[Stimulus]:
        for face, text in product(chosen, kept):
            # A spreadsheet would read a bare 1-20 as a date.
            conditions = {
                "face": face.name,
                "eigenvectors": f"e{text}" if text[0].isdigit() else text,
            }
            yield Stimulus(
                f"{face.name} {text}", np.where(kept[text], face.weights, rest), conditions
            )

    settings = {"faces": _names(chosen), "eigenvectors": list(kept)}
    count = len(chosen) * len(kept)
    return Design("ranges", model.hash, count, stimuli, settings, tone, columns=len(kept))


def random_faces(
    model: Model,
    count: int,
    *,
    seed: int = 0,
    spread: float = 1.0,
    around: Reference = "average",
    only: str | None = None,
) -> Design:
    """Faces with normal weights, of `spread` times the model's SDs. A larger set begins alike."""
    if seed < 0 or not 0 < spread < np.inf:
        raise InvalidInputError(
            f"The seed must be 0 or more and the spread above 0, but they are {seed} and {spread}."
        )
    centre, deviations = resolve(model, around), spread * model.deviations * part(model, only)

    def stimuli() -> Iterator[Stimulus]:
        generator = np.random.default_rng(seed)
        for _ in range(count):
            noise = generator.standard_normal(model.rank)
            yield Stimulus("random", centre.weights + deviations * noise)

    settings = {"count": count, "spread": spread, "around": centre.name, "only": only}
    return Design("random", model.hash, count, stimuli, settings, seed=int(seed))


def table(
    model: Model, weights: str | os.PathLike[str] | ArrayLike, names: Sequence[str] = ()
) -> Design:
    """A face for each row of (n, rank) weights, or of any file that `Model.load` reads."""
    if isinstance(weights, str | os.PathLike):
        saved, settings = model.load(weights), {"file": Path(weights).name}
    else:
        saved, settings = SavedWeights(np.atleast_2d(checked(weights, model.rank))), {}
    rows = saved.weights
    titles = list(names) or saved.names or ["row"] * len(rows)
    if len(titles) != len(rows):
        raise InvalidInputError(f"There are {len(titles)} names for {len(rows)} rows of weights.")
    return Design(
        "table", model.hash, len(rows), lambda: map(Stimulus, titles, rows), settings, saved.tone
    )


def mixes(
    model: Model,
    shapes: Reference | Sequence[Reference],
    textures: Reference | Sequence[Reference],
) -> Design:
    """Each face's shape with each face's texture, on a shape model."""
    if "shape" not in model.groups:
        raise InvalidInputError(
            f"Model {model.name!r} does not part shape from texture. Train one with --method shape."
        )
    forms, skins = _each(model, shapes), _each(model, textures)

    def stimuli() -> Iterator[Stimulus]:
        for form, skin in product(forms, skins):
            weights = model.combine(shape=form.weights, texture=skin.weights)
            conditions = {"shape_face": form.name, "texture_face": skin.name}
            yield Stimulus(f"shape {form.name} texture {skin.name}", weights, conditions)

    settings = {"shapes": _names(forms), "textures": _names(skins)}
    count = len(forms) * len(skins)
    return Design("mix", model.hash, count, stimuli, settings, columns=len(skins))


def _moved(
    model: Model,
    kind: str,
    directions: dict[str | float, Floats],
    levels: list[float],
    faces: Reference | Sequence[Reference],
) -> Design:
    """Move each face along each named direction, whose length is one SD."""
    chosen = _each(model, faces)

    def stimuli() -> Iterator[Stimulus]:
        for face, name, sd in product(chosen, directions, levels):
            title = f"{face.name} {name if isinstance(name, str) else f'e{name}'} {sd:g}SD"
            conditions: Conditions = {"face": face.name, kind: name, "sd": sd}
            yield Stimulus(title, face.weights + sd * directions[name], conditions)

    settings = {kind: list(directions), "faces": _names(chosen), "sds": levels}
    count = len(chosen) * len(directions) * len(levels)
    return Design(kind, model.hash, count, stimuli, settings, columns=len(levels))


def _levels(sds: Sequence[float], steps: int | None) -> list[float]:
    levels = _finite(sds, "SDs")
    if steps is None:
        return levels
    check("steps", plain(steps), _STEPS)
    if len(set(levels[:1] + levels[-1:])) < 2:
        raise InvalidInputError("Steps run from the first SD to the last. Give two, as in -2 2.")
    even = [round(sd, 9) + 0.0 for sd in np.linspace(levels[0], levels[-1], steps).tolist()]
    if sds is not SDS and (passed := [sd for sd in levels[1:-1] if round(sd, 9) not in even]):
        raise InvalidInputError(
            f"{steps} even steps from {levels[0]:g} to {levels[-1]:g} SD pass over {passed[0]:g}. "
            "Give only the two ends, or leave out the steps."
        )
    return even


def _each(model: Model, faces: Reference | Sequence[Reference]) -> list[Named]:
    if isinstance(faces, np.ndarray) and faces.dtype.kind == "f":
        return [resolve(model, row) for row in np.atleast_2d(faces)]
    if isinstance(faces, Sequence | np.ndarray) and not isinstance(faces, str):
        return [resolve(model, face) for face in faces]
    return [resolve(model, faces)]


def _names(faces: list[Named]) -> list[str]:
    return [face.name for face in faces]


def _finite(numbers: Sequence[float], what: str) -> list[float]:
    values = np.ravel(numbers).astype(float)
    if not np.isfinite(values).all():
        raise InvalidInputError(f"The {what} must be finite numbers, but are {numbers}.")
    return [float(value) for value in values]
