"""The ways to name a face, a group of faces and a part of the weights."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.files import WEIGHTS_SUFFIXES, readable_name, user_path
from eigenloom.wire.weights import checked_vector

Reference: TypeAlias = int | str | os.PathLike[str] | Floats
"""A face's number or name, "average", a group as "label=value", a file, or (rank,) weights."""


class Named(NamedTuple):
    name: str
    weights: Floats  # (rank,)


def resolve(model: Model, reference: Reference, folder: Path = Path()) -> Named:
    """A file is found from `folder`."""
    if isinstance(reference, os.PathLike):
        return _from_file(model, folder / user_path(reference))
    if not isinstance(reference, str | int | np.integer):
        return Named("weights", checked_vector(reference, model.rank))
    try:
        number = model.find(reference) if isinstance(reference, str) else model.number(reference)
    except NotFoundError as error:
        text = str(reference)
        if text == "average":
            return Named(text, model.average)
        path = folder / user_path(text)
        if os.path.isfile(path):  # noqa: PTH113, as is_file raises on a long text
            return _from_file(model, path)
        if "=" in text:
            return _group_average(model, text)
        raise NotFoundError(f"{error} A file, LABEL=VALUE or 'average' also serves.") from None
    return Named(model.faces[number - 1], model.profile(number))


def groups(model: Model, labels: Sequence[str]) -> dict[tuple[str | float, ...], list[int]]:
    """Return the numbers of the faces with each combination of values. Blanks join no group."""
    known: dict[str, Sequence[Any]] = {"person": model.persons} if model.persons else {}
    known |= model.labels
    for label in labels:
        if label not in known:
            raise NotFoundError(
                f"Model {model.name!r} has no label {label!r}. "
                + (f"It has: {', '.join(known)}." if known else "Train it with --labels.")
            )
    members = defaultdict(list)
    for number, values in enumerate(zip(*(known[label] for label in labels), strict=True), 1):
        if None not in values:
            members[values].append(number)
    # Persons are already in natural order, which sorting as text would spoil.
    return dict(members.items() if "person" in labels else sorted(members.items()))


def part(model: Model, only: str | None) -> Floats:
    """Return (rank,) ones for a group such as "shape" or a range such as "1-20", and else zeros."""
    ones = np.ones(model.rank)
    if only is None:
        return ones
    if only.isalpha() and only not in model.groups:
        raise InvalidInputError(
            f"Model {model.name!r} has no {only!r} eigenvectors. Give a range such as 1-20, or "
            + (" or ".join(model.groups) or "train a model with --method shape")
            + "."
        )
    return model.subset(ones, model.groups.get(only, only)).astype(float)


def as_text(value: str | float) -> str:
    return value if isinstance(value, str) else f"{value:.15g}"


def _group_average(model: Model, text: str) -> Named:
    label, _, value = (piece.strip() for piece in text.partition("="))
    members = {as_text(values[0]): numbers for values, numbers in groups(model, [label]).items()}
    if value not in members:
        shown = ", ".join(list(members)[:12]) + ", ..." * (len(members) > 12)
        raise NotFoundError(f"No face has {label} = {value!r}. Its values are: {shown}.")
    return Named(f"{label}={value}", model.profiles(members[value]).mean(axis=0, dtype=float))


def _from_file(model: Model, path: Path) -> Named:
    """Read a file's own weights or, from a picture that carries none, find them."""
    name = readable_name(path.stem)
    try:
        rows = model.load(path).weights
    except InvalidInputError:
        if path.suffix.lower() in WEIGHTS_SUFFIXES:
            raise
        return Named(name, model.project(path))
    if len(rows) > 1:
        raise InvalidInputError(f"{path} holds {len(rows)} faces, where one is needed.")
    return Named(name, rows[0])
