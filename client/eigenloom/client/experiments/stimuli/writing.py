"""Making a set: from a design, through the server and a finish, to a folder."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from PIL import Image

from eigenloom.arrays import Pixels
from eigenloom.client import Model
from eigenloom.client.experiments import sheets
from eigenloom.client.experiments.folders import check_free, names_in, staged
from eigenloom.client.experiments.stimuli import conditions, manifest
from eigenloom.client.experiments.stimuli.animation import Animation
from eigenloom.client.experiments.stimuli.design import Design, Stimulus
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.stimuli.threads import worked
from eigenloom.errors import InvalidInputError, ModelMismatchError
from eigenloom.formats import png
from eigenloom.formats.files import safe_stem, user_path

MASK = "mask.png"
SHEET = "contact_sheet.png"

_AHEAD = 1024  # stimuli that are held while their pictures come


@dataclass(frozen=True)
class Written:
    folder: Path
    count: int
    finish: Finish  # with the oval that the model chose, and the targets that `match` did
    luminance: tuple[float, float]  # the least and the most that any stimulus has
    contrast: tuple[float, float]
    clipped: float  # the largest share in any stimulus

    def __str__(self) -> str:
        lines = [f"Saved {self.count:,} stimuli in {self.folder}"]
        for name in ("luminance", "contrast"):
            (least, most), asked = getattr(self, name), getattr(self.finish, name)
            target = "not matched" if asked is None else f"matched to {asked:g}"
            lines.append(f"{name.capitalize()}: {least:.2f} to {most:.2f} ({target})")
        if self.clipped > 0.01:
            lines.append(
                f"Clipped to black or white: up to {self.clipped:.1%} of a picture before any "
                f"mask (see {conditions.CSV})"
            )
        return "\n".join(lines)


class _Face(NamedTuple):
    number: int
    stimulus: Stimulus
    image: Pixels
    clipped: float


class _Saved(NamedTuple):
    number: int
    stimulus: Stimulus
    entry: manifest.Entry
    thumbnail: Image.Image | None  # for those on the contact sheet


def write_set(
    model: Model,
    design: Design,
    folder: str | os.PathLike[str],
    finish: Finish | None = None,
    *,
    match: bool = False,
    animation: Animation | None = None,
    overwrite: bool = False,
) -> Written:
    """Write the stimuli, their contact sheet, conditions, timeline and manifest.

    `match` sets whichever of luminance and contrast the finish leaves open to the set's own mean.
    """
    if design.model_hash != model.hash:
        raise ModelMismatchError(f"This design was made for another model than {model.name!r}.")
    finish, target = (finish or Finish()).suited_to(model), user_path(folder)
    opacity = finish.opacity(model.shape)
    names = [conditions.CSV, conditions.TIMELINE, SHEET]
    names += [MASK] if opacity.min() < 1 else []
    if animation:
        animation.check(design.count, opacity.size)
        names.append(animation.file)
    earlier = partial(_earlier_files, target, names, overwrite)
    earlier()  # so that a refusal comes before the work
    with (
        staged(target, manifest.NAME, earlier) as stage,
        (stage / manifest.NAME).open("w", encoding="ascii", newline="\n") as file,
    ):
        if match:
            finish = _matched(model, design, finish)
        record = manifest.ManifestWriter(file, model, design, finish)
        least, most = _write_stimuli(model, design, finish, stage, record)
        if MASK in names:
            # Rounded down, so that 255 marks exactly the pixels that were measured.
            (stage / MASK).write_bytes(png.encode((opacity * 255).astype(np.uint8)))
        if animation:
            images = stage / manifest.IMAGES
            animation.write(stage, [images / name for name in sorted(names_in(images))])
        record.end([stage / name for name in names])
    return Written(target, design.count, finish, (least[0], most[0]), (least[1], most[1]), most[2])


def _earlier_files(folder: Path, needed: Sequence[str], overwrite: bool) -> list[str]:
    """Return the files of the set that is in the folder, or refuse to go on."""
    own: list[str] = []
    if not (folder / manifest.NAME).exists():
        check_free(folder / manifest.IMAGES)
    elif overwrite:
        own = manifest.read_manifest(folder).files
    else:
        raise InvalidInputError(
            f"{folder} already holds a set. Choose another folder, or pass --overwrite."
        )
    for name in needed:
        if name not in own:
            check_free(folder / name)
    return own


def _write_stimuli(
    model: Model, design: Design, finish: Finish, stage: Path, record: manifest.ManifestWriter
) -> tuple[list[float], list[float]]:
    """Return the least and the most luminance, contrast and clipped share."""
    on_sheet = np.linspace(1, design.count, min(design.count, sheets.MOST_FACES))
    sampled = set(on_sheet.round().astype(int).tolist())
    (stage / manifest.IMAGES).mkdir()

    def save(face: _Face) -> _Saved:
        number, stimulus = face.number, face.stimulus
        try:
            image, achieved = finish.apply(face.image)
        except InvalidInputError as error:
            raise InvalidInputError(f"Stimulus {number} ({stimulus.name!r}): {error}") from None
        stem = f"{number:0{len(str(design.count))}}-{safe_stem(stimulus.name)}".rstrip("-")
        file = f"{manifest.IMAGES}/{stem}.png"
        (stage / file).write_bytes(png.encode(image))
        weights = np.asarray(stimulus.weights, np.float32)
        height = min(len(image), sheets.FACE_HEIGHT)
        small = sheets.thumbnail(image, height) if number in sampled else None
        entry = manifest.Entry(file, weights, face.clipped, achieved)
        return _Saved(number, stimulus, entry, small)

    shown: dict[str, Image.Image] = {}
    least, most = [np.inf] * 3, [0.0] * 3
    pixels = finish.pixels(model.shape)
    with (
        TemporaryFile("w+", encoding="ascii", dir=stage) as spool,
        worked(save, _faces(model, design), design.count, pixels, "Writing") as saved,
    ):
        table = conditions.ConditionsWriter(spool)
        for number, stimulus, entry, thumbnail in saved:
            record.add(entry)
            table.add(number, stimulus, entry)
            measures = entry.achieved.luminance, entry.achieved.contrast, entry.most_clipped
            least, most = list(map(min, least, measures)), list(map(max, most, measures))
            if thumbnail:
                shown[f"{number}: {stimulus.name}"] = thumbnail
        table.write(stage)
    _write_sheet(stage / SHEET, model, design, shown)
    return least, most


def _write_sheet(path: Path, model: Model, design: Design, shown: dict[str, Image.Image]) -> None:
    """`shown` holds the thumbnails by their captions."""
    whole = len(shown) == design.count
    count = f"{design.count:,}" if whole else f"{len(shown)} of {design.count:,}"
    title = design.title or design.kind.capitalize()
    heading = f"{title}: {count} stimuli, model {model.name} ({model.hash[:12]})"
    page = sheets.sheet(heading, [*shown.values()], [*shown], design.columns if whole else None)
    path.write_bytes(png.encode(np.asarray(page)))


def _faces(model: Model, design: Design) -> Iterator[_Face]:
    # A generator may yield one array again and again, changed.
    stimuli = (replace(each, weights=np.array(each.weights)) for each in design.stimuli())
    number = 0
    while some := list(islice(stimuli, _AHEAD)):
        faces = model.stream((stimulus.weights for stimulus in some), design.tone)
        for stimulus, face in zip(some, faces, strict=True):
            number += 1
            yield _Face(number, stimulus, face.image, face.clipped)
    if number != design.count:
        raise InvalidInputError(f"The design counts {design.count} stimuli, but gave {number}.")


def _matched(model: Model, design: Design, finish: Finish) -> Finish:
    images, pixels = (face.image for face in _faces(model, design)), finish.pixels(model.shape)
    with worked(finish.measured, images, design.count, pixels, "Measuring") as results:
        total = sum(map(np.array, results), np.zeros(2))
    luminance, contrast = (total / design.count).round(2).tolist()
    return replace(
        finish,
        luminance=luminance if finish.luminance is None else finish.luminance,
        contrast=contrast if finish.contrast is None else finish.contrast,
    )
