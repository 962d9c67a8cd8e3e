"""From a set of faces to a model: where `photos` meets `space`."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PIL import Image
from threadpoolctl import threadpool_limits

from eigenloom.errors import InvalidInputError
from eigenloom.progress import progress
from eigenloom.server.photos.contact_sheet import contact_sheet, save_contact_sheet
from eigenloom.server.photos.face_set import FaceSet, PhotoOptions, foresee_shape
from eigenloom.server.photos.files.listing import list_photographs
from eigenloom.server.photos.labelled_set import load_labelled
from eigenloom.server.photos.labels.labelling import Labelling
from eigenloom.server.space.fitting.blocks import FEW_FACES, Workers
from eigenloom.server.space.fitting.fit import check_job, check_options, fit_model
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import save_model
from eigenloom.server.space.science.calibration import calibrate
from eigenloom.server.space.space import Unwarped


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
    with threadpool_limits(1 if len(faces.names) <= FEW_FACES else None):
        model, unwarped = _fit(faces, options, workers)
    model = replace(
        model,
        preparation=faces.preparation.to_json(),
        persons=labelling.persons,
        labels=labelling.labels,
        credit=faces.credit,
    )
    with threadpool_limits(1):  # its small refits run side by side
        return replace(model, thresholds=calibrate(model, faces.pixels, unwarped))


def begin_contact_sheet(faces: FaceSet) -> Future[Image.Image]:
    """Draw a sheet of the faces in another thread, while the model is fitted."""
    beside = ThreadPoolExecutor(1)
    sheet = beside.submit(contact_sheet, faces)
    beside.shutdown(wait=False)
    return sheet


def save_with_contact_sheet(model: FaceModel, sheet: Future[Image.Image], path: Path) -> Path:
    """Write a model, whatever becomes of its sheet, and return the path of that sheet."""
    sheet_path = path.with_suffix(".faces.jpg")
    with ThreadPoolExecutor(1) as beside:
        saved = beside.submit(lambda: save_contact_sheet(sheet.result(), sheet_path))
        save_model(model, path)
        try:
            saved.result()
        except (OSError, InvalidInputError) as error:
            with suppress(OSError):
                sheet_path.unlink()  # an earlier model's would pass for this one's
            raise InvalidInputError(f"The model is in {path}, but has no sheet: {error}") from error
    return sheet_path


def _fit(
    faces: FaceSet, options: TrainingOptions, workers: Workers | None
) -> tuple[FaceModel, list[Unwarped] | None]:
    if options.method != "shape" or faces.landmarks is None:
        return fit_model(faces.pixels, faces.names, **vars(options), workers=workers), None
    from eigenloom.server.space.fitting.shape_fit import fit_and_unwarp

    options.check(len(faces.names), faces.pixels.shape[1:])
    chosen = {name: value for name, value in vars(options).items() if name != "method"}
    return fit_and_unwarp(faces.pixels, faces.landmarks, faces.names, **chosen, workers=workers)


@contextmanager
def open_workers(scheduler: str | None) -> Iterator[Workers]:
    """Yield this process, or a Dask scheduler's workers, with progress bars on a terminal."""
    bar = partial(progress, unit="blocks")
    if scheduler is None:
        yield Workers(bar)
        return
    from eigenloom.server.space.fitting.cluster import connect_workers

    with connect_workers(scheduler, bar) as workers:
        yield workers
