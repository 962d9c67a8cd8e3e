"""Making a model from aligned faces."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.fitting import capacity
from eigenloom.server.space.fitting.blocks import Blocks, Workers
from eigenloom.server.space.fitting.decomposition import decompose
from eigenloom.server.space.model import FaceModel

METHODS = ("pca", "autoassociator")
"""Those that learn from pixels alone. `shape_fit` builds on them."""

# A weight that every learned face shares still needs a slider of some length.
_LEAST_DEVIATION = 1e-6


def fit_model(
    pixels: Pixels,
    names: Sequence[str],
    *,
    method: str = "pca",
    learn: int | None = None,
    seed: int = 0,
    components: int | None = None,
    variance: float | None = None,
    preparation: Mapping[str, Any] | None = None,
    workers: Workers | None = None,
) -> FaceModel:
    """Fit a model to (n, H, W) or (n, H, W, 3) faces.

    It learns `learn` of them, drawn by `seed`, and keeps `components` eigenvectors or as many as
    hold the share `variance`. By default it learns every face and keeps every eigenvector.
    """
    if method == "shape":
        raise InvalidInputError("The shape method needs landmarks. Use pca or autoassociator.")
    count, size = len(pixels), int(np.prod(pixels.shape[1:]))
    if len(names) != count:
        raise InvalidInputError(f"There are {count} faces but {len(names)} names.")
    check_options(method=method, learn=learn, seed=seed, components=components, variance=variance)
    check_job(count, size, method=method, learn=learn, components=components, variance=variance)
    rows = pixels.reshape(count, size)
    learned = choose_learned(count, learn, seed)
    chosen, novel = np.flatnonzero(learned), np.flatnonzero(~learned)
    _check_faces(rows, names, chosen, method)

    found = decompose(
        rows,
        centre=method == "pca",
        components=components,
        variance=variance,
        chosen=chosen if len(novel) else None,
        seed=seed,
        workers=workers,
    )
    space = FaceSpace(pixels.shape[1:], found.origin, found.eigenvectors, found.gain)
    profiles = np.empty((count, space.rank), np.float32)
    profiles[chosen] = found.weights / found.gain
    blocks = Blocks(rows, novel, whole_rows=True)
    for span, block in zip(blocks.spans, blocks, strict=True):
        profiles[novel[span]] = space.project(block)
    return FaceModel(
        method=method,
        space=space,
        eigenvalues=found.eigenvalues,
        eigenvalue_total=found.eigenvalue_total,
        faces=tuple(names),
        learned=learned,
        profiles=profiles,
        average=profiles.mean(axis=0, dtype=np.float64).astype(np.float32),
        deviations=deviations_of(found.weights / found.gain),
        preparation=preparation or {},
        training={
            "seed": seed,
            "components": components,
            "variance": variance,
            "solver": "exact" if found.error is None else "krylov",
            "error": found.error,
        },
    )


def deviations_of(profiles: Floats) -> Floats:
    """Return the (rank,) standard deviations of (n, rank) profiles, all above 0."""
    deviations = profiles.std(axis=0, ddof=1, dtype=np.float64)
    return np.asarray(np.maximum(deviations, _LEAST_DEVIATION), np.float32)


def choose_learned(count: int, learn: int | None, seed: int) -> NDArray[np.bool_]:
    """Return the (count,) marks of the faces to learn. A larger `learn` keeps a smaller one's."""
    if learn is None:
        return np.ones(count, np.bool_)
    return np.random.default_rng(seed).permutation(count) < learn


def check_options(
    *, method: str, learn: int | None, seed: int, components: int | None, variance: float | None
) -> None:
    """Refuse options that would be wrong for any set of faces."""
    if method not in (*METHODS, "shape"):
        raise InvalidInputError(
            f"There is no method {method!r}. Use {', '.join(METHODS)} or shape."
        )
    if learn is not None and learn < 2:
        raise InvalidInputError(f"--learn is {learn}, but a model needs at least 2 faces.")
    if seed < 0:
        raise InvalidInputError(f"--seed is {seed}, but must be 0 or more.")
    if components is not None and variance is not None:
        raise InvalidInputError("Pass either --components or --variance, not both.")
    fewest = 2 if method == "shape" else 1
    if components is not None and components < fewest:
        raise InvalidInputError(f"--components is {components}, but must be {fewest} or more.")
    if variance is not None and not 0 < variance <= 1:
        raise InvalidInputError(
            f"--variance is {variance:g}, but must be a share above 0 and up to 1, such as 0.95."
        )


def check_job(
    count: int,
    size: int,
    *,
    method: str,
    learn: int | None,
    components: int | None,
    variance: float | None,
) -> None:
    """Refuse a job that `count` faces of `size` values, or this machine's memory, cannot meet."""
    if count < 2:
        raise InvalidInputError(f"A model needs at least 2 faces, and was given {count}.")
    if learn is not None and learn > count:
        raise InvalidInputError(f"--learn is {learn}, but there are only {count} faces.")
    learned = learn or count
    most = min(learned - (method != "autoassociator"), size)
    kinds = 2 if method == "shape" else 1
    if components is not None and components > kinds * most:
        raise InvalidInputError(
            f"--components is {components}, but {learned} learned faces give at most "
            f"{kinds * most} eigenvectors by {method}."
        )
    components = components and min(components, most)
    sought = capacity.first_sought(learned, size, components, variance)
    capacity.check_memory(count, learned, size, sought, sought or (1 if variance else most))


def _check_faces(rows: Pixels, names: Sequence[str], chosen: NDArray[np.intp], method: str) -> None:
    if all(np.array_equal(rows[chosen[0]], rows[index]) for index in chosen[1:]):
        raise InvalidInputError(
            f"The {len(chosen)} faces to learn are identical. Give at least two that differ."
        )
    if method == "autoassociator":
        black = [names[index] for index in chosen if not rows[index].any()]
        if black:
            raise InvalidInputError(
                f"An autoassociator cannot learn a face that is all black: {', '.join(black)}. "
                "Remove it, or use --method pca."
            )
