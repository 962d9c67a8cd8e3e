"""Making a shape-and-texture model from aligned faces and their landmarks."""

import math
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.linalg  # noqa: F401  (it has a BLAS of its own, which can be limited only once loaded)
from threadpoolctl import threadpool_limits

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.space.face_space import FaceSpace
from eigenloom.server.space.fitting.blocks import Workers
from eigenloom.server.space.fitting.decomposition import decompose
from eigenloom.server.space.fitting.fit import choose_learned, deviations_of, fit_model
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.shape_space import ShapeSpace
from eigenloom.server.space.space import Unwarped
from eigenloom.server.space.triangulation import Triangulation
from eigenloom.threads import map_ahead

_LEAST_VARIANCE = 1e-6  # of the landmarks, in square pixels


def fit_shape_model(
    pixels: Pixels, landmarks: Floats, names: Sequence[str], **options: Any
) -> FaceModel:
    """As `fit_and_unwarp`, for the model alone."""
    return fit_and_unwarp(pixels, landmarks, names, **options)[0]


def fit_and_unwarp(
    pixels: Pixels,
    landmarks: Floats,
    names: Sequence[str],
    *,
    learn: int | None = None,
    seed: int = 0,
    components: int | None = None,
    variance: float | None = None,
    workers: Workers | None = None,
) -> tuple[FaceModel, list[Unwarped]]:
    """Fit a model to (n, H, W[, 3]) faces and their (n, k, 2) landmarks. Give their textures too.

    The options are `fit_model`'s. `variance` is kept of the shapes and of the textures alike, and
    `components` counts both kinds together.
    """
    learned = choose_learned(len(pixels), learn, seed)
    rows = landmarks.reshape(len(landmarks), -1)[learned].astype(float)
    if rows.var(axis=0).sum() < _LEAST_VARIANCE:
        raise InvalidInputError(
            "Every face has the same landmarks, so there is no shape to learn. Give each "
            "photograph its own, or pass --find-landmarks."
        )
    # These products are small, and BLAS's threads would spend longer waiting for each other.
    with threadpool_limits(1):
        found = decompose(rows, variance=variance)
        mean = found.origin.reshape(-1, 2)
        triangulation = Triangulation.around(mean.astype(float), (pixels.shape[2], pixels.shape[1]))
        warped = _textures(pixels, np.subtract(landmarks, mean, dtype=np.float32), triangulation)
    by_texture = fit_model(
        warped,
        names,
        learn=learn,
        seed=seed,
        components=components and min(components, len(rows) - 1, pixels[0].size),
        variance=variance,
        workers=workers,
    )
    textures = by_texture.space
    assert isinstance(textures, FaceSpace)

    ratio = by_texture.eigenvalue_total / found.eigenvalue_total
    shape_values, texture_values = found.eigenvalues * ratio, by_texture.eigenvalues
    shape_rank, texture_rank = _share_out(components, shape_values, texture_values)
    shapes = FaceSpace(
        mean.shape, found.origin, found.eigenvectors[:shape_rank], 1 / math.sqrt(ratio)
    )
    textures = replace(textures, eigenvectors=textures.eigenvectors[:texture_rank])
    profiles = np.hstack([shapes.project(landmarks), by_texture.profiles[:, :texture_rank]])
    model = replace(
        by_texture,
        method="shape",
        space=ShapeSpace(textures.shape, shapes, textures, triangulation),
        eigenvalues=np.concatenate([shape_values[:shape_rank], texture_values[:texture_rank]]),
        eigenvalue_total=2 * by_texture.eigenvalue_total,
        profiles=profiles,
        average=profiles.mean(axis=0, dtype=np.float64).astype(np.float32),
        deviations=deviations_of(profiles[learned]),
        training={**by_texture.training, "components": components},
    )
    return model, list(map(Unwarped, warped, landmarks))


def _textures(pixels: Pixels, offsets: Floats, triangulation: Triangulation) -> Pixels:
    """Warp (n, H, W[, 3]) faces to the mean shape. Those that are kept on disk stay there."""
    if isinstance(pixels, np.memmap):
        with tempfile.TemporaryFile() as store:
            textures: Pixels = np.memmap(store, np.uint8, "w+", shape=pixels.shape)
    else:
        textures = np.empty_like(pixels)
    warped = map_ahead(
        lambda at: triangulation.texture_of(pixels[at], offsets[at]), range(len(pixels))
    )
    for index, texture in enumerate(warped):
        textures[index] = texture
    return textures


def _share_out(components: int | None, shapes: Floats, textures: Floats) -> tuple[int, int]:
    """Count the shape's and the texture's among the largest eigenvalues: one of each, at least."""
    if components is None:
        return len(shapes), len(textures)
    largest = np.argsort(-np.concatenate([shapes[1:], textures[1:]]), kind="stable")
    is_shape = largest[: components - 2] < len(shapes) - 1
    return 1 + int(is_shape.sum()), 1 + int((~is_shape).sum())
