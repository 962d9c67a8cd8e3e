"""Weights in files: inside the PNG that they make, in a table, or in a NumPy file."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import EigenloomError, InvalidInputError, ModelMismatchError
from eigenloom.formats import png
from eigenloom.formats.files import PICTURE_SUFFIXES, replacing
from eigenloom.formats.json_text import with_weights
from eigenloom.formats.tables import Table, read_table, write_table
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.weights import Tone, checked, pack_tone

FORMAT_VERSION = 1

_NUMBERED = re.compile(r"(\D*?)\s*(\d{1,9})")


@dataclass(frozen=True)
class SavedWeights:
    weights: Floats  # (n, rank)
    tone: Tone = "natural"
    names: tuple[str, ...] = ()  # one for each row, where the file names them


def write_png(
    path: Path, image: Pixels, weights: Floats, tone: Tone, model: pb.ModelChoice
) -> None:
    if path.suffix.lower() != ".png":
        raise InvalidInputError(f"Pictures are saved as PNG: end the name {path.name} with .png.")
    facts = {
        "version": FORMAT_VERSION,
        "model": model.name,
        "model_hash": model.hash,
        "tone": tone,
    }
    with replacing(path) as partial:
        partial.write_bytes(png.encode(image, with_weights(facts, weights)))


def write_rows(path: Path, names: Sequence[str], weights: Floats, model_hash: str) -> None:
    """Write (n, rank) weights as a table that `read_weights` reads."""
    columns = ["face", "model_hash", *(f"w{n + 1}" for n in range(weights.shape[1]))]
    rows = ([name, model_hash, *row] for name, row in zip(names, weights, strict=True))
    write_table(path, columns, rows)


def read_weights(path: Path, model: pb.ModelChoice, rank: int) -> SavedWeights:
    if not path.is_file():
        raise InvalidInputError(f"There is no file {path}.")
    if path.suffix.lower() in PICTURE_SUFFIXES:
        return _from_png(path, model, rank)
    if path.suffix.lower() == ".npy":
        try:
            return SavedWeights(_rows(np.load(path, mmap_mode="r"), path, rank))
        except (ValueError, EOFError) as error:
            raise InvalidInputError(f"{path} holds no weights for this model. {error}") from error
    return _from_table(read_table(path), path, model, rank)


def _from_png(path: Path, model: pb.ModelChoice, rank: int) -> SavedWeights:
    from PIL import Image

    try:
        with Image.open(path) as image:
            facts = json.loads(image.info[png.KEY])
        version, tone, weights = int(facts["version"]), facts["tone"], facts["weights"]
        name, model_hash = facts["model"], facts["model_hash"]
    except (OSError, KeyError, ValueError, TypeError, Image.DecompressionBombError) as error:
        raise InvalidInputError(
            f"{path.name} carries no weights: Eigenloom did not save it, or it was edited since."
        ) from error
    if version > FORMAT_VERSION:
        raise EigenloomError(f"{path.name} was saved by a later Eigenloom. Upgrade to open it.")
    _check_model(path, str(model_hash), model, f"{name!r} ")
    pack_tone(tone)
    return SavedWeights(_rows(weights, path, rank), tone)


def _from_table(table: Table, path: Path, model: pb.ModelChoice, rank: int) -> SavedWeights:
    headings = [column.casefold() for column in table.columns]
    if "model_hash" in headings:
        for model_hash in set(table.cells("model_hash")) - {""}:
            _check_model(path, model_hash.lower(), model)
    columns = _weight_columns(table, rank)
    values = table.matrix(columns)
    for row, at in np.argwhere(np.isnan(values))[:1]:
        raise InvalidInputError(
            f"{path}, line {table.lines[row]}, has no number for {table.columns[columns[at]]}."
        )
    if values.shape == (rank, 1):  # one face, written down the page
        return SavedWeights(_rows(values.T, path, rank))
    named = next((heading for heading in ("face", "name") if heading in headings), None)
    names = tuple(table.cells(named) if named else ())
    if len(names) > 1 and names[-1].casefold() in ("total", "grand total", "sum"):
        raise InvalidInputError(
            f"{path}, line {table.lines[-1]}, looks like a total. Remove it, or rename that face."
        )
    return SavedWeights(_rows(values, path, rank), names=names)


def _weight_columns(table: Table, rank: int) -> list[int]:
    """Return the columns w1, w2 and so on, or PC1 or the like; with no headings, all of them."""
    if not table.has_header or len(table.columns) == 1:
        return list(range(len(table.columns)))
    series: dict[str, list[tuple[int, int]]] = {}
    for at, column in enumerate(table.columns):
        if match := _NUMBERED.fullmatch(column):
            series.setdefault(match[1].casefold(), []).append((int(match[2]), at))
    series.pop("column", None)  # what a column with no heading is called
    numbered = sorted(series.get("w") or max(series.values(), key=len, default=[]))
    first = 0 if numbered and numbered[0][0] == 0 else 1  # pandas counts from 0
    if not numbered or [number for number, _ in numbered] != [*range(first, first + len(numbered))]:
        raise InvalidInputError(
            f"{table.source} does not say which column is which weight. "
            f"Head them w1 to w{rank}, each once."
        )
    return [at for _, at in numbered]


def _rows(weights: np.typing.ArrayLike, path: Path, rank: int) -> Floats:
    try:
        rows = np.atleast_2d(checked(weights, rank))
    except InvalidInputError as error:
        raise InvalidInputError(f"{path}: {error}") from error
    if not len(rows):
        raise InvalidInputError(f"{path} has no rows of weights.")
    return rows


def _check_model(path: Path, model_hash: str, model: pb.ModelChoice, name: str = "") -> None:
    if model_hash != model.hash:
        raise ModelMismatchError(
            f"{path.name} holds weights of the model {name}({model_hash[:12]}), which would draw "
            f"another face in {model.name!r} ({model.hash[:12]}). Open that model first."
        )
