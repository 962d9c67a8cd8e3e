"""A folder of photographs becomes a set of faces."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import IO

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.eye_table import read_eyes
from eigenloom.server.photos.alignment.landmarks import Landmarks
from eigenloom.server.photos.alignment.preparation import (
    Preparation,
    PreparedFace,
    make_face,
    make_shaped_face,
)
from eigenloom.server.photos.attempts import Attempts
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.photos.files.listing import Listing, Photograph, list_photographs
from eigenloom.server.photos.framing import (
    HEAD_CROP,
    HEAD_SIZE,
    STANDARD_SIZE,
    Framing,
    inner_face,
)
from eigenloom.server.photos.marking import mark_photographs
from eigenloom.server.photos.notes import listed, note
from eigenloom.server.photos.review import Copies, review_faces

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
    outliers: tuple[int, ...] = ()  # the faces that are unlike the rest, or badly exposed
    landmarks: Floats | None = None  # (n, k, 2) in the pixels, if the options were `shaped`
    framings: tuple[Framing, ...] = ()  # where each face lies in its photograph, if aligned

    @cached_property
    def copies(self) -> Copies:
        return Copies.among(self.pixels)


def load_faces(source: Path, options: PhotoOptions) -> FaceSet:
    """Prepare every photograph in a folder or a zip archive, on every core."""
    with list_photographs(source) as listing:
        return load_listed(listing, options)


def load_listed(listing: Listing, options: PhotoOptions) -> FaceSet:
    """Prepare the photographs of an open listing."""
    preparation, attempts = _preparation(options), Attempts(len(listing.photographs))
    notes = note("Passed over, as not pictures", listing.passed_over)
    photographs = listing.photographs
    if options.find_landmarks or options.align == "none":
        photographs = [replace(each, landmarks=None) for each in photographs]
    if options.shaped:
        marked, template = mark_photographs(photographs, preparation.size, options.crop, attempts)
        if template and template.is_found:
            unused = [each.landmarks.path for each in photographs if each.landmarks]
            notes += note("Not used, as most photographs have no landmark file", unused)
        photographs, preparation = list(marked), replace(preparation, template=template)
        work = partial(_face_by_template, preparation=preparation, marked=marked)
    else:
        eyes, unmatched = read_eyes(options.eyes, listing.names) if options.eyes else ({}, [])
        notes += note(f"Rows of {options.eyes} that name no one photograph", unmatched)
        work = partial(_face_by_eyes, preparation=preparation, eyes=eyes)

    shapes: dict[Photograph, tuple[int, ...]] = {}
    searched, points, framings, face_sized = [], [], [], False
    with (
        tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as store,
        closing(attempts.map("Preparing", work, photographs)) as results,
    ):
        for photograph, face in results:
            shapes[photograph] = face.pixels.shape
            store.write(face.pixels.tobytes())
            face_sized |= face.was_face_sized
            if face.framing is not None:
                framings.append(face.framing)
            if face.points is not None:
                points.append(face.points)
            if face.eyes_were_found:
                searched.append(photograph)
        notes += attempts.settle(skip=options.skip_unusable)
        shape = _only_shape(shapes)
        pixels = _stored(store, (len(shapes), *shape))

    names = tuple(photograph.name for photograph in shapes)
    inner = inner_face(preparation.size, options.crop) if options.align == "auto" else inner_face()
    doubts, outliers = review_faces(names, pixels, inner, options.levels)
    notes += _notes_on_found_eyes(searched, options.eyes)
    preparation = replace(preparation, size=(shape[1], shape[0]), had_face_sized=face_sized)
    landmarks = np.array(points, np.float32) if points else None
    faces = FaceSet(
        names, pixels, preparation, listing.credit, notes, outliers, landmarks, tuple(framings)
    )
    faces.notes.extend(faces.copies.notes(names) + doubts)
    return faces


def foresee_shape(listing: Listing, options: PhotoOptions) -> tuple[int, ...] | None:
    """Return the (H, W[, 3]) that the faces will have, if at most one photograph shows it."""
    preparation = _preparation(options)
    if preparation.resize:
        return preparation.shape
    with suppress(UnusableError):  # loading the faces names it, with every other
        return make_face(listing.photographs[0].file.read(), preparation).pixels.shape
    return None


def _preparation(options: PhotoOptions) -> Preparation:
    if options.shaped and (options.eyes is not None or options.align == "none"):
        raise InvalidInputError(
            "--method shape aligns faces by their landmarks. Leave out --eyes and --align none."
        )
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


def _face_by_eyes(
    photograph: Photograph, preparation: Preparation, eyes: Mapping[str, Floats]
) -> PreparedFace:
    return make_face(
        photograph.file.read(),
        preparation,
        landmarks=photograph.landmarks.read() if photograph.landmarks else None,
        eyes=eyes.get(photograph.name),
    )


def _face_by_template(
    photograph: Photograph, preparation: Preparation, marked: Mapping[Photograph, Landmarks]
) -> PreparedFace:
    assert preparation.template is not None
    is_found = preparation.template.is_found
    return make_shaped_face(
        photograph.file.read(), preparation, marked[photograph], is_found=is_found
    )


def _notes_on_found_eyes(searched: Sequence[Photograph], table: Path | None) -> list[str]:
    """Name the photographs whose eyes were found although the user may think them given."""
    files = [each.landmarks.path for each in searched if each.landmarks]
    names = [each.name for each in searched] if table else []
    return [
        *note("The eyes were found afresh where the landmarks are of no known template", files),
        *note(f"The eyes were found where {table} gives none", names),
    ]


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
        # The map holds a handle of its own, so on Windows too the file lasts as long as it does.
        return np.memmap(store, np.uint8, "r", shape=shape)
    store.seek(0)
    return np.frombuffer(store.read(), np.uint8).reshape(shape)
