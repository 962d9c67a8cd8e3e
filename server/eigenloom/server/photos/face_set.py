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
from typing import IO

import numpy as np
from tqdm import tqdm

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.decoding import UnusableError
from eigenloom.server.photos.framing import STANDARD_SIZE, inner_face
from eigenloom.server.photos.listing import Photograph, list_photographs
from eigenloom.server.photos.notes import listed, note
from eigenloom.server.photos.preparation import Face, Preparation, make_face
from eigenloom.server.photos.review import find_duplicates, find_near_copies, find_outliers

IN_MEMORY_BYTES = 64 * 2**20  # a larger set is kept in a temporary file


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


@dataclass(frozen=True, eq=False)
class FaceSet:
    """Faces in number order."""

    names: tuple[str, ...]
    pixels: Pixels  # (n, H, W) or (n, H, W, 3), read-only
    preparation: Preparation
    credit: str = ""
    notes: list[str] = field(default_factory=list)  # sentences for the user
    outliers: tuple[int, ...] = ()  # indices of the faces that look unlike the rest


def load_faces(source: Path, options: PhotoOptions) -> FaceSet:
    """Prepare every photograph in a folder or a zip archive, on every core."""
    preparation = _preparation(options)
    with (
        list_photographs(source) as listing,
        tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as store,
    ):
        if not listing.photographs:
            raise InvalidInputError(f"{source} holds no photographs. Give a folder that does.")
        notes = note("Passed over, as not pictures", listing.passed_over)
        eyes: Mapping[str, Floats] = {}
        if options.eyes is not None:
            from eigenloom.server.photos.eye_table import read_eyes

            eyes, unmatched = read_eyes(options.eyes, [each.name for each in listing.photographs])
            notes += note(f"Rows of {options.eyes} that name no one photograph", unmatched)

        shapes: dict[Photograph, tuple[int, ...]] = {}
        unusable, searched = [], []
        work = partial(_face_or_cause, preparation=preparation, eyes=eyes)
        with closing(_in_order(work, listing.photographs)) as results:
            for photograph, face in results:
                if isinstance(face, str):
                    unusable.append(f"{photograph.file.path} {face}")
                    continue
                shapes[photograph] = face.pixels.shape
                store.write(face.pixels.tobytes())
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
    outliers = tuple(find_outliers(pixels, inner))
    notes += note("Unlike the rest, perhaps misaligned", [names[index] for index in outliers])
    preparation = replace(preparation, size=(shape[1], shape[0]))
    return FaceSet(names, pixels, preparation, listing.credit, notes, outliers)


def _preparation(options: PhotoOptions) -> Preparation:
    if options.align == "none" and (options.eyes is not None or options.crop != 1):
        raise InvalidInputError("--eyes and --crop do nothing with --align none. Leave one out.")
    return Preparation(
        align=options.align,
        size=options.size or STANDARD_SIZE,
        colour=options.colour,
        levels=options.levels,
        crop=options.crop,
        resize=options.align != "none" or options.size is not None,
    )


def _face_or_cause(
    photograph: Photograph, preparation: Preparation, eyes: Mapping[str, Floats]
) -> Face | str:
    beside = photograph.landmarks if preparation.align != "none" else None
    try:
        return make_face(
            photograph.file.read(),
            preparation,
            landmarks=beside.read() if beside else None,
            eyes=eyes.get(photograph.name),
        )
    except UnusableError as error:
        return str(error)


def _in_order(
    work: Callable[[Photograph], Face | str], photographs: Sequence[Photograph]
) -> Generator[tuple[Photograph, Face | str], None, None]:
    """Yield each result in turn, working only a little ahead so that memory stays bounded.

    Threads are enough, and start at once: Pillow and OpenCV release the interpreter.
    """
    cores = os.cpu_count() or 1
    pool = ThreadPoolExecutor(cores)
    ahead: deque[Future[Face | str]] = deque()
    waiting = iter(photographs)
    try:
        for photograph in tqdm(photographs, "Preparing", unit=" faces", disable=None, leave=False):
            ahead.extend(
                pool.submit(work, each) for each in islice(waiting, 4 * cores - len(ahead))
            )
            yield photograph, ahead.popleft().result()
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
