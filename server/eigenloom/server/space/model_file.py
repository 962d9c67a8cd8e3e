"""The model file: safetensors, with everything but the arrays as JSON in its metadata."""

import json
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import save_file

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import MODEL_SUFFIX, replacing
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.space import Space

FORMAT_VERSION = 1

_DTYPES = {"F32": "<f4", "F64": "<f8", "I32": "<i4", "BOOL": "?"}
_HEADER_BYTES = 100_000_000  # the format's own limit


def check_destination(path: Path) -> None:
    """Refuse a path that a model cannot be saved to, before the work of making one."""
    if path.is_dir():
        raise InvalidInputError(
            f"{path} is a folder. Give a file, such as {path / 'lab'}{MODEL_SUFFIX}."
        )
    # This also keeps a slip of the hand from replacing a photograph or a table.
    if path.suffix != MODEL_SUFFIX:
        raise InvalidInputError(
            f"A model file's name ends in {MODEL_SUFFIX}: use {path.stem}{MODEL_SUFFIX}."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    # Not `tempfile`: on Windows it tries name after name in a folder that it may not write to.
    trial = folder / f".{os.urandom(6).hex()}.partial"
    try:
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        raise InvalidInputError(
            f"{path} cannot be written in {folder} ({error.strerror}). Choose another folder."
        ) from error


def save_model(model: FaceModel, path: Path) -> None:
    """Write `model` to `path`. An earlier file there stays whole until the new one is."""
    arrays = model.space.arrays() | model.statistics()
    facts = {"version": FORMAT_VERSION, "edition": model.edition, **model.facts()}
    with replacing(path, private=True) as partial:  # it gives back every photograph
        try:
            save_file(arrays, partial, metadata={"eigenloom": json.dumps(facts)})
        except SafetensorError as error:
            raise InvalidInputError(f"{path} could not be written: {error}") from error


def load_model(path: Path, *, mapped: bool = True) -> FaceModel:
    """Return the model at `path`, having checked that it is whole.

    A `mapped` model needs no memory of its own, but its file must stay as it is: writing to it
    changes the pixels, truncating it kills the process, and Windows does not let it be replaced.
    """
    if not path.is_file():
        raise InvalidInputError(f"There is no model file at {path}.")
    try:
        with path.open("rb") as file:
            header = _header(file)
            facts = _facts(header.pop("__metadata__", {}), path)
            arrays = _arrays(file, header, mapped)
        return _model(facts, arrays)
    except InvalidInputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise InvalidInputError(
            f"{path} is cut short, damaged or not a model file ({error}). Copy or train it again."
        ) from error


# safetensors' own reader always maps the file, and then copies each array while it holds the GIL.


def _header(file: BinaryIO) -> dict[str, Any]:
    length = int.from_bytes(file.read(8), "little")
    if not 0 < length <= min(_bytes_left(file), _HEADER_BYTES):
        raise ValueError("it has no whole header")
    return dict(json.loads(file.read(length)))


def _arrays(file: BinaryIO, header: dict[str, Any], mapped: bool) -> dict[str, NDArray[Any]]:
    """Return read-only views of the rest of the file."""
    size = max(entry["data_offsets"][1] for entry in header.values())
    if size != _bytes_left(file):
        raise ValueError(f"its arrays have {_bytes_left(file):,} bytes, not {size:,}")
    if mapped:
        content = np.asarray(np.memmap(file, np.uint8, "r", offset=file.tell()))
    else:
        content = np.fromfile(file, np.uint8)
        content.flags.writeable = False
    return {
        name: content[slice(*entry["data_offsets"])]
        .view(_DTYPES[entry["dtype"]])
        .reshape(entry["shape"])
        for name, entry in header.items()
    }


def _bytes_left(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size - file.tell()


def _facts(metadata: dict[str, str], path: Path) -> dict[str, Any]:
    if "eigenloom" not in metadata:
        raise InvalidInputError(f"{path} was not made by `eigenloom-server train`.")
    facts = dict(json.loads(metadata["eigenloom"]))
    if facts["version"] > FORMAT_VERSION:
        raise InvalidInputError(
            f"{path} has format version {facts['version']}, and this Eigenloom reads up to "
            f"{FORMAT_VERSION}. Upgrade Eigenloom."
        )
    return facts


def _model(facts: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> FaceModel:
    model = FaceModel(
        method=facts["method"],
        space=_space(facts, arrays),
        eigenvalues=arrays["eigenvalues"],
        eigenvalue_total=facts["eigenvalue_total"],
        faces=tuple(facts["faces"]),
        learned=arrays["learned"],
        profiles=arrays["profiles"],
        average=arrays["average"],
        deviations=arrays["deviations"],
        preparation=facts["preparation"],
        persons=facts["persons"] and tuple(facts["persons"]),
        labels={name: tuple(values) for name, values in facts["labels"].items()},
        training=facts["training"],
        credit=facts["credit"],
        thresholds=facts["thresholds"],
    )
    if model.hash != facts["hash"]:
        raise ValueError("its eigenvectors do not match its hash")
    if model.edition != facts["edition"]:
        raise ValueError("its profiles or labels are not as they were saved")
    if model.profiles.shape != (len(model.faces), model.space.rank):
        raise ValueError("its profiles do not match its faces")
    return model


def _space(facts: dict[str, Any], arrays: dict[str, NDArray[Any]]) -> Space:
    shape = tuple(facts["shape"])
    if facts["method"] != "shape":
        return FaceSpace(shape, arrays["origin"], arrays["eigenvectors"], facts["gain"])
    from eigenloom.server.space.shape_space import ShapeSpace  # it loads OpenCV

    return ShapeSpace.from_arrays(shape, arrays)
