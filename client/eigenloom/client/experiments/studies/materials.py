"""Looking up the faces and eigenvectors that a design names."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.client.experiments.settings import Rule, text
from eigenloom.client.experiments.stimuli.references import Named, resolve
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.files import user_path
from eigenloom.formats.ranges import chosen_eigenvectors

Materials: TypeAlias = dict[str, NDArray[Any]]
"""The arrays that a procedure takes from a model. Each record keeps them."""

FaceSetting: TypeAlias = int | str | tuple[float, ...] | Floats

FACE = Rule(
    "a face's number or name, 'average', 'LABEL=VALUE' or a file",
    lambda v: (
        type(v) is int
        or text(1000).accepts(v)
        or (isinstance(v, tuple) and all(type(weight) in (int, float) for weight in v))
    ),
)
EIGENVECTORS = Rule("a range in quotation marks, such as '1-20,35'", text(1000).accepts)


@dataclass(frozen=True)
class Source:
    """Where a study's materials come from. Each look-up is told the key to blame."""

    model: Model
    folder: Path  # of the study file, for the files that it names
    seed: int

    def named(self, key: str, face: FaceSetting) -> Named:
        with blaming(key):
            reference = np.array(face) if isinstance(face, tuple) else face
            return resolve(self.model, reference, self.folder)

    def face(self, key: str, face: FaceSetting) -> Floats:
        """Return the (rank,) weights of one face."""
        return np.array(self.named(key, face).weights, float)

    def table(self, key: str, file: str) -> list[Named]:
        """Return each face in a file of weights."""
        with blaming(key):
            saved = self.model.load(self.folder / user_path(file))
        names = saved.names or [f"row {n + 1}" for n in range(len(saved.weights))]
        return list(map(Named, names, saved.weights))

    def eigenvectors(self, key: str, listed: str | None, most: int) -> NDArray[np.intp]:
        """Return the indices of those listed or, by default, of the `most` that vary most."""
        deviations = self.model.deviations
        with blaming(key):
            if listed is None:
                indices = np.sort(np.argsort(-deviations, kind="stable")[:most])
            else:
                indices = np.array(chosen_eigenvectors(listed, self.model.rank))
            # An autoassociator can have an eigenvector on which every face has the same weight.
            indices = indices[deviations[indices] > 1e-6 * deviations.max()]
            if not len(indices):
                raise InvalidInputError("The faces do not vary on these eigenvectors.")
        return np.asarray(indices)


@contextmanager
def blaming(key: str, joint: str = ": ") -> Iterator[None]:
    """Put the name of a key, a section or a file before the message of any error."""
    try:
        yield
    except (InvalidInputError, NotFoundError) as error:
        raise type(error)(f"{key}{joint}{error}") from None
