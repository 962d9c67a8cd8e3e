"""From a set of faces to a model: where `photos` meets `space`."""

import math
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from eigenloom.server.photos.contact_sheet import write_contact_sheet
from eigenloom.server.photos.face_set import FaceSet, PhotoOptions, foresee_shape
from eigenloom.server.photos.files.listing import list_photographs
from eigenloom.server.photos.labelled_set import load_labelled
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.space.fitting.blocks import Workers
from eigenloom.server.space.fitting.fit import check_job, check_options, fit_model
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import save_model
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


def load_training_set(
    source: Path,
    photo_options: PhotoOptions,
    options: TrainingOptions,
    labels: Sequence[Path] = (),
    person: str | None = None,
) -> tuple[FaceSet, Labelling]:
    """Load a folder's faces and labels, having first refused a job that they could not do."""
    with list_photographs(source) as listing:
        if shape := foresee_shape(listing, photo_options):
            options.check(len(listing.photographs), shape)
        return load_labelled(listing, photo_options, labels, person)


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


def save_with_contact_sheet(model: FaceModel, faces: FaceSet, path: Path) -> Path:
    """Write a model, and beside it a sheet of its faces, whose path is returned."""
    sheet = path.with_suffix(".faces.jpg")
    with ThreadPoolExecutor(1) as beside:
        drawn = beside.submit(write_contact_sheet, faces, sheet)
        save_model(model, path)
        drawn.result()
    return sheet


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
