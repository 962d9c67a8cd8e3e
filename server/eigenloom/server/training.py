"""From a set of faces to a model: where `photos` meets `space`."""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from eigenloom.server.photos.alignment.framing import STANDARD_SIZE
from eigenloom.server.photos.alignment.preparation import Preparation, make_face
from eigenloom.server.photos.face_set import FaceSet, PhotoOptions
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.photos.files.listing import Listing
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.space.fitting.blocks import Workers
from eigenloom.server.space.fitting.fit import check_job, check_options, fit_model
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.science.calibration import calibrate

# So few faces make many short products. BLAS's threads gain little on those, and on a busy machine
# they spin for several times as long as the work takes.
_MOST_FOR_ONE_THREAD = 128


@dataclass(frozen=True)
class TrainingOptions:
    """How to fit a model. The fields are `train`'s options."""

    method: str = "pca"
    learn: int | None = None
    seed: int = 0
    components: int | None = None
    variance: float | None = None

    def __post_init__(self) -> None:
        check_options(**vars(self))

    def check(self, count: int, shape: tuple[int, ...]) -> None:
        """Refuse what cannot be done with `count` faces of this shape, before they are read."""
        check_job(
            count,
            math.prod(shape),
            method=self.method,
            learn=self.learn,
            components=self.components,
            variance=self.variance,
        )


def foresee(listing: Listing, options: PhotoOptions) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """Return the names and the shape that the faces will have, decoding at most one of them.

    There are no names where the shape cannot be foreseen.
    """
    names = tuple(photograph.name for photograph in listing.photographs)
    if options.align != "none" or options.size:
        return names, Preparation(size=options.size or STANDARD_SIZE, colour=options.colour).shape
    as_it_is = Preparation(align="none", colour=options.colour, resize=False)
    for photograph in listing.photographs[:1]:
        # Loading the faces names every unusable photograph at once.
        with suppress(UnusableError):
            return names, make_face(photograph.file.read(), as_it_is).pixels.shape
    return (), ()


def train(
    faces: FaceSet,
    options: TrainingOptions,
    labelling: Labelling | None = None,
    workers: Workers | None = None,
) -> FaceModel:
    """Fit a model that keeps the faces' preparation, credit, persons and labels."""
    labelling = labelling or Labelling()
    with threadpool_limits(1 if len(faces.names) <= _MOST_FOR_ONE_THREAD else None):
        model = replace(
            _fit(faces, options, workers),
            preparation=faces.preparation.to_json(),
            persons=labelling.persons,
            labels=labelling.labels,
            credit=faces.credit,
        )
        return replace(model, thresholds=calibrate(model, faces.pixels, faces.landmarks))


def _fit(faces: FaceSet, options: TrainingOptions, workers: Workers | None) -> FaceModel:
    if options.method != "shape" or faces.landmarks is None:
        return fit_model(faces.pixels, faces.names, **vars(options), workers=workers)
    from eigenloom.server.space.fitting.shape_fit import fit_shape_model

    options.check(len(faces.names), faces.pixels.shape[1:])
    chosen = {name: value for name, value in vars(options).items() if name != "method"}
    return fit_shape_model(faces.pixels, faces.landmarks, faces.names, **chosen, workers=workers)


@contextmanager
def open_workers(scheduler: str | None) -> Iterator[Workers]:
    """Yield this process, or a Dask scheduler's workers, with progress bars on a terminal."""
    if scheduler is None:
        yield Workers(_progress_bar)
        return
    from eigenloom.server.space.fitting.cluster import connect_workers

    with connect_workers(scheduler, _progress_bar) as workers:
        yield workers


def _progress_bar(steps: Iterator[Any], stage: str, total: int) -> Iterable[Any]:
    return tqdm(steps, stage, total, leave=False, unit=" blocks", disable=None)
