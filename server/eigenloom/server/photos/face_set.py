"""A folder of photographs becomes a set of faces."""

import os
import tempfile
from collections import Counter, deque
from collections.abc import Callable, Generator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
from tqdm import tqdm

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.framing import (
    HEAD_CROP,
    HEAD_SIZE,
    STANDARD_SIZE,
    inner_face,
)
from eigenloom.server.photos.alignment.landmarks import Landmarks, read_landmarks
from eigenloom.server.photos.alignment.preparation import (
    Face,
    Preparation,
    make_face,
    make_shaped_face,
)
from eigenloom.server.photos.alignment.template import Template, check_points, find_landmarks
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.photos.files.listing import Listing, Photograph, list_photographs
from eigenloom.server.photos.notes import listed, note
from eigenloom.server.photos.review import (
    find_blown_out,
    find_duplicates,
    find_near_copies,
    find_nearly_black,
    find_outliers,
)

IN_MEMORY_BYTES = 64 * 2**20  # a larger set is kept in a temporary file
_FEWEST_LEVELS = 8  # with fewer, rounding alone makes sound faces black or white

Result = TypeVar("Result")


@dataclass(frozen=True)
class PhotoOptions:
    """How to read a set of photographs. The fields are the commands' options."""

    align: str = "auto"
    size: tuple[int, int] | None = None  # width and height
    colour: bool = False
    levels: int | None = None
    crop: float = 1.0
    eyes: Path | None = None  # a table of eye positions
    skip_unusable: bool = False
    shaped: bool = False  # align by every landmark, and keep them, for a shape model
    find_landmarks: bool = False  # even where there are landmark files


SHAPE_OPTIONS = PhotoOptions(size=HEAD_SIZE, colour=True, crop=HEAD_CROP, shaped=True)
"""The defaults of `--method shape`."""


@dataclass(frozen=True, eq=False)
class FaceSet:
    """Faces in number order."""

    names: tuple[str, ...]
    pixels: Pixels  # (n, H, W) or (n, H, W, 3), read-only
    preparation: Preparation
    credit: str = ""
    notes: list[str] = field(default_factory=list)  # sentences for the user
    outliers: tuple[
        int, ...
    ] = ()  # indices of the faces that are unlike the rest, or badly exposed
    landmarks: Floats | None = None  # (n, k, 2) in the pixels, if the options were `shaped`


def load_faces(source: Path, options: PhotoOptions) -> FaceSet:
    """Prepare every photograph in a folder or a zip archive, on every core."""
    with list_photographs(source) as listing:
        return load_listed(listing, options)


def load_listed(listing: Listing, options: PhotoOptions) -> FaceSet:
    """Prepare the photographs of an open listing."""
    preparation = _preparation(options)
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as store:
        if not listing.photographs:
            raise InvalidInputError(
                f"{listing.source} holds no photographs. Give a folder that does."
            )
        notes = note("Passed over, as not pictures", listing.passed_over)
        eyes: Mapping[str, Floats] = {}
        if options.eyes is not None:
            from eigenloom.server.photos.alignment.eye_table import read_eyes

            eyes, unmatched = read_eyes(options.eyes, [each.name for each in listing.photographs])
            notes += note(f"Rows of {options.eyes} that name no one photograph", unmatched)

        shapes: dict[Photograph, tuple[int, ...]] = {}
        unusable: list[str] = []
        searched, points, face_sized = [], [], False
        photographs = listing.photographs
        if options.find_landmarks:
            photographs = [replace(each, landmarks=None) for each in photographs]
        work = partial(_face_by_eyes, preparation=preparation, eyes=eyes)
        if options.shaped:
            marked, preparation = _with_template(photographs, preparation, unusable)
            photographs = list(marked)
            work = partial(_face_by_template, preparation=preparation, marked=marked)
        with closing(_in_order(work, photographs, "Preparing", unusable)) as results:
            for photograph, face in results:
                shapes[photograph] = face.pixels.shape
                store.write(face.pixels.tobytes())
                face_sized |= face.was_face_sized
                if face.points is not None:
                    points.append(face.points)
                if face.eyes_were_found:
                    searched.append(photograph)
        notes += _settle_unusable(unusable, len(listing.photographs), options.skip_unusable)
        shape = _only_shape(shapes)
        pixels = _stored(store, (len(shapes), *shape))

    notes += note(
        "The eyes were found afresh where the landmarks are of no known template",
        [each.landmarks.path for each in searched if each.landmarks],
    )
    if options.eyes is not None:
        notes += note(
            f"The eyes were found where {options.eyes} gives none", [each.name for each in searched]
        )
    names = tuple(photograph.name for photograph in shapes)
    notes += _notes_on_copies(names, pixels)
    inner = inner_face(preparation.size, options.crop) if options.align == "auto" else inner_face()
    doubts = {"Unlike the rest, perhaps misaligned": find_outliers(pixels, inner)}
    if (options.levels or 256) >= _FEWEST_LEVELS:
        doubts["Nearly black, perhaps 12-bit values in a 16-bit file"] = find_nearly_black(pixels)
        doubts["Blown out, with most of the face pure white"] = find_blown_out(pixels, inner)
    for doubt, indices in doubts.items():
        notes += note(doubt, [names[index] for index in indices])
    outliers = tuple(sorted({index for indices in doubts.values() for index in indices}))
    preparation = replace(preparation, size=(shape[1], shape[0]), had_face_sized=face_sized)
    landmarks = np.array(points, np.float32) if points else None
    return FaceSet(names, pixels, preparation, listing.credit, notes, outliers, landmarks)


def _preparation(options: PhotoOptions) -> Preparation:
    if options.align == "none" and (options.eyes is not None or options.crop != 1):
        raise InvalidInputError("--eyes and --crop do nothing with --align none. Leave one out.")
    if options.shaped and (options.eyes is not None or options.align == "none"):
        raise InvalidInputError(
            "--method shape aligns faces by their landmarks. Leave out --eyes and --align none."
        )
    return Preparation(
        align=options.align,
        size=options.size or STANDARD_SIZE,
        colour=options.colour,
        levels=options.levels,
        crop=options.crop,
        resize=options.align != "none" or options.size is not None,
    )


def _face_by_eyes(
    photograph: Photograph, preparation: Preparation, eyes: Mapping[str, Floats]
) -> Face:
    beside = photograph.landmarks if preparation.align != "none" else None
    return make_face(
        photograph.file.read(),
        preparation,
        landmarks=beside.read() if beside else None,
        eyes=eyes.get(photograph.name),
    )


def _face_by_template(
    photograph: Photograph, preparation: Preparation, marked: Mapping[Photograph, Landmarks]
) -> Face:
    return make_shaped_face(
        photograph.file.read(), preparation, marked[photograph], is_found=not photograph.landmarks
    )


def _with_template(
    photographs: Sequence[Photograph], preparation: Preparation, unusable: list[str]
) -> tuple[dict[Photograph, Landmarks], Preparation]:
    """Return each usable photograph's landmarks, and the preparation that fits them together."""
    files = sum(each.landmarks is not None for each in photographs)

    def landmarks_of(photograph: Photograph) -> Landmarks:
        if not files:
            return find_landmarks(photograph.file.read())
        if photograph.landmarks is None:
            raise UnusableError(
                f"has no .tem or .pts file, unlike {files} of the {len(photographs)} photographs: "
                "give it one, or pass --find-landmarks"
            )
        landmarks = read_landmarks(photograph.landmarks.read())
        check_points(landmarks)
        return landmarks

    marked = dict(_in_order(landmarks_of, photographs, "Landmarks", unusable))
    if not marked:
        return marked, preparation
    _check_one_template(marked)
    template = Template.of(
        list(marked.values()),
        next(iter(marked)).file.read,
        preparation.size,
        preparation.crop,
        is_found=not files,
    )
    return marked, replace(preparation, template=template)


def _check_one_template(marked: Mapping[Photograph, Landmarks]) -> None:
    ((usual, count),) = Counter(len(each.points) for each in marked.values()).most_common(1)
    odd = [
        f"{photograph.landmarks.path} has {len(landmarks.points)} points"
        for photograph, landmarks in marked.items()
        if photograph.landmarks and len(landmarks.points) != usual
    ]
    if odd:
        others = f"{count} landmark files have" if count > 1 else "landmark file has"
        raise InvalidInputError(
            f"{listed(odd)}, but the other {others} {usual}. "
            "Use one template for all, or pass --find-landmarks."
        )


def _in_order(
    work: Callable[[Photograph], Result],
    photographs: Sequence[Photograph],
    stage: str,
    unusable: list[str],
) -> Generator[tuple[Photograph, Result], None, None]:
    """Yield each result in turn, or add to `unusable` why there is none.

    It works only a little ahead, so that memory stays bounded. Threads are enough, and start at
    once: Pillow and OpenCV release the interpreter.
    """
    import cv2

    cv2.setNumThreads(0)  # every core has a photograph, so its own threads would only compete
    cores = os.cpu_count() or 1
    pool = ThreadPoolExecutor(cores)
    ahead: deque[Future[Result]] = deque()
    waiting = iter(photographs)
    try:
        for photograph in tqdm(photographs, stage, unit=" faces", disable=None, leave=False):
            ahead.extend(
                pool.submit(work, each) for each in islice(waiting, 4 * cores - len(ahead))
            )
            try:
                yield photograph, ahead.popleft().result()
            except UnusableError as error:
                unusable.append(f"{photograph.file.path} {error}")
    finally:
        pool.shutdown(cancel_futures=True)


def _settle_unusable(causes: list[str], total: int, skip: bool) -> list[str]:
    """Return a note for each photograph that is left out, or stop with all their causes."""
    if not causes or (skip and len(causes) < total):
        return [f"Left out: {cause}." for cause in causes]
    remedy = "Mend or remove each"
    if len(causes) < total:
        remedy += ", or pass --skip-unusable to go on without"
    if len(causes) == 1:
        raise InvalidInputError(f"{causes[0]}. {remedy.replace('each', 'it')}.")
    lines = "".join(f"\n  {cause}" for cause in causes)
    raise InvalidInputError(
        f"{len(causes)} of {total} photographs cannot be used. {remedy}:{lines}"
    )


def _only_shape(shapes: Mapping[Photograph, tuple[int, ...]]) -> tuple[int, ...]:
    ((usual, count),) = Counter(shapes.values()).most_common(1)
    odd = [
        f"{photograph.file.path} is {shape[1]} x {shape[0]}"
        for photograph, shape in shapes.items()
        if shape != usual
    ]
    if odd:
        others = f"the other {count} photographs are" if count > 1 else "the other photograph is"
        raise InvalidInputError(
            f"{listed(odd)}, but {others} {usual[1]} x {usual[0]}. "
            "Pass --size, or let --align auto crop them."
        )
    return usual


def _stored(store: IO[bytes], shape: tuple[int, ...]) -> Pixels:
    if store.tell() > IN_MEMORY_BYTES:
        store.flush()
        return np.memmap(store, np.uint8, "r", shape=shape)  # the map outlives the file's closing
    store.seek(0)
    return np.frombuffer(store.read(), np.uint8).reshape(shape)


def _notes_on_copies(names: Sequence[str], pixels: Pixels) -> list[str]:
    duplicates = find_duplicates(pixels)
    repeats = {index for group in duplicates for index in group[1:]}
    near = find_near_copies(pixels, [at for at in range(len(names)) if at not in repeats])
    return [
        *note("Duplicates, all kept", [" = ".join(names[at] for at in g) for g in duplicates]),
        *note("Near duplicates, all kept", [f"{names[a]} ~ {names[b]}" for a, b in near]),
    ]
