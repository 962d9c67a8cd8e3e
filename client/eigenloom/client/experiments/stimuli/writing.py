"""Making a set: from a design, through the server and a finish, to a folder."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.client import Model
from eigenloom.client.experiments.stimuli import conditions, manifest, png, previews
from eigenloom.client.experiments.stimuli.design import Design, Stimulus
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.stimuli.folder import staged
from eigenloom.client.experiments.stimuli.threads import worked
from eigenloom.errors import InvalidInputError, ModelMismatchError
from eigenloom.formats.files import numbered_stems

MASK = "mask.png"


@dataclass(frozen=True)
class Written:
    folder: Path
    count: int
    finish: Finish  # with the targets that `match` chose
    luminance: tuple[float, float]  # the least and the most that any stimulus has
    contrast: tuple[float, float]
    clipped: float  # the largest share in any stimulus


class _Face(NamedTuple):
    number: int
    stimulus: Stimulus
    image: Pixels
    clipped: float


def write_set(
    model: Model,
    design: Design,
    folder: str | os.PathLike[str],
    finish: Finish | None = None,
    *,
    match: bool = False,
    animation: previews.Animation | None = None,
    overwrite: bool = False,
) -> Written:
    """Write the stimuli, their contact sheet, conditions, timeline and manifest.

    `match` sets whichever of luminance and contrast the finish leaves open to the set's own mean.
    """
    if design.model_hash != model.hash:
        raise ModelMismatchError(f"This design was made for another model than {model.name!r}.")
    finish, target = finish or Finish(), Path(folder).expanduser()
    opacity = finish.opacity(model.shape)
    names = [conditions.CSV, conditions.TIMELINE, previews.SHEET]
    names += [MASK] if opacity.min() < 1 else []
    if animation:
        animation.check(design.count, opacity.size)
        names.append(animation.file)
    with (
        staged(target, names, overwrite) as stage,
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
            animation.write(stage, sorted((stage / manifest.IMAGES).iterdir()))
        record.end([stage / name for name in names])
    return Written(target, design.count, finish, (least[0], most[0]), (least[1], most[1]), most[2])


def _write_stimuli(
    model: Model, design: Design, finish: Finish, stage: Path, record: manifest.ManifestWriter
) -> tuple[list[float], list[float]]:
    """Return the least and the most luminance, contrast and clipped share."""

    def save(face: _Face) -> tuple[int, Stimulus, manifest.Entry]:
        number, stimulus = face.number, face.stimulus
        try:
            image, achieved = finish.apply(face.image)
        except InvalidInputError as error:
            raise InvalidInputError(f"Stimulus {number} ({stimulus.name!r}): {error}") from None
        file = _file(number, design.count, stimulus.name)
        (stage / file).write_bytes(png.encode(image))
        weights = np.asarray(stimulus.weights, np.float32)
        return number, stimulus, manifest.Entry(file, weights, face.clipped, achieved)

    sampled, shown = previews.on_sheet(design.count), []
    least, most = [np.inf] * 3, [0.0] * 3
    pixels = finish.pixels(model.shape)
    with (
        TemporaryFile("w+", encoding="ascii", dir=stage) as spool,
        worked(save, _faces(model, design), design.count, pixels, "Writing") as saved,
    ):
        table = conditions.ConditionsWriter(spool)
        for number, stimulus, entry in saved:
            record.add(entry)
            table.add(number, stimulus, entry)
            measures = entry.achieved.luminance, entry.achieved.contrast, entry.most_clipped
            least, most = list(map(min, least, measures)), list(map(max, most, measures))
            if number in sampled:
                shown.append((stage / entry.file, f"{number}: {stimulus.name}"))
        table.write(stage)
    whole = len(shown) == design.count
    title = f"{design.kind}, {'' if whole else f'{len(shown)} of '}{design.count:,} stimuli"
    title += f", model {model.name} ({model.hash[:12]})"
    previews.write_sheet(stage / previews.SHEET, shown, title, design.columns if whole else None)
    return least, most


def _faces(model: Model, design: Design) -> Iterator[_Face]:
    stimuli, ahead = tee(design.stimuli())
    faces = model.stream((stimulus.weights for stimulus in ahead), design.tone)
    number = 0
    for number, (stimulus, face) in enumerate(zip(stimuli, faces, strict=True), 1):
        yield _Face(number, stimulus, face.image, face.clipped)
    if number != design.count:
        raise InvalidInputError(f"The design counts {design.count} stimuli, but gave {number}.")


def _matched(model: Model, design: Design, finish: Finish) -> Finish:
    unmatched, total = replace(finish, luminance=None, contrast=None), np.zeros(2)
    images, pixels = (face.image for face in _faces(model, design)), finish.pixels(model.shape)
    with worked(unmatched.apply, images, design.count, pixels, "Measuring") as results:
        for _, achieved in results:
            total += achieved.luminance, achieved.contrast
    luminance, contrast = (total / design.count).round(2).tolist()
    return replace(
        finish,
        luminance=luminance if finish.luminance is None else finish.luminance,
        contrast=contrast if finish.contrast is None else finish.contrast,
    )


def _file(number: int, count: int, name: str) -> str:
    plain = numbered_stems([name])[0].removeprefix("1")
    return f"{manifest.IMAGES}/{number:0{len(str(count))}}{plain}.png"
