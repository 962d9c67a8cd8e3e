"""Making a set again from its manifest, and comparing it with the files."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from eigenloom.arrays import Pixels
from eigenloom.client import Model, Server
from eigenloom.client.experiments.stimuli.finish import Finish
from eigenloom.client.experiments.stimuli.manifest import (
    IMAGES,
    NAME,
    Entry,
    Manifest,
    digest,
    read_manifest,
)
from eigenloom.client.experiments.stimuli.matching import TOLERANCE
from eigenloom.client.experiments.stimuli.threads import worked
from eigenloom.errors import ModelMismatchError
from eigenloom.formats import png
from eigenloom.formats.files import user_path

# Machines sum in different orders, so a value that lies near a half may round the other way.
DIFFERING_SHARE = 0.001


@dataclass(frozen=True)
class Verdict:
    checked: int  # files
    differences: dict[str, str]  # what is wrong with each file that fails; empty if none does


def verify_set(source: Server | Model, folder: str | os.PathLike[str]) -> Verdict:
    """Check a set against its model, which on a server is found by its hash."""
    root = user_path(folder)
    root = root.parent if root.name == NAME else root
    manifest = read_manifest(root)
    model, entries = _model(source, manifest), manifest.entries

    def check(job: tuple[Entry, Pixels]) -> tuple[str, str | None]:
        entry, face = job
        return entry.file, _fault(root / entry.file, entry, face, manifest.finish)

    faces = model.stream((entry.weights for entry in entries), manifest.tone)
    jobs = zip(entries, (face.image for face in faces), strict=True)
    pixels = manifest.finish.pixels(model.shape)
    with worked(check, jobs, len(entries), pixels, "Verifying") as results:
        differences = {file: fault for file, fault in results if fault}
    strays = dict.fromkeys(_strays(root, manifest), "is not in the manifest")
    for name, expected in manifest.digests.items():
        if not (root / name).is_file():
            differences[name] = "is missing"
        elif digest(root / name) != expected:
            differences[name] = "has changed since the set was made"
    return Verdict(len(entries) + len(manifest.digests) + len(strays), differences | strays)


def _model(source: Server | Model, manifest: Manifest) -> Model:
    if isinstance(source, Model):
        models, others = iter([source]), f"{source.name!r} is another"
    else:
        names = sorted(source.models(), key=lambda name: name != manifest.model_name)
        models, others = map(source.model, names), f"{source.address} serves only others"
    for model in models:
        if model.hash == manifest.model_hash:
            return model
    raise ModelMismatchError(
        f"The set was made with the model {manifest.model_name!r} ({manifest.model_hash[:12]}), "
        f"and {others}. Serve the file that made it."
    )


def _fault(path: Path, entry: Entry, face: Pixels, finish: Finish) -> str | None:
    # Matched afresh, one changed pixel could tip the rounding of a whole grey level.
    expected, achieved = finish.apply(face, entry.achieved.levelling)
    try:
        picture = png.read(path)
    except FileNotFoundError:
        return "is missing"
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return "cannot be read as a PNG"
    if picture.size != expected.shape[1::-1]:
        return "is {} x {}, not {} x {}".format(*picture.size, *expected.shape[1::-1])
    if picture.mode != ("L" if expected.ndim == 2 else "RGB") or picture.has_transparency_data:
        # An optimiser may store the same pixels in another mode.
        picture, expected = (
            picture.convert("RGBA"),
            np.asarray(Image.fromarray(expected).convert("RGBA")),
        )
    difference = np.atleast_3d(np.abs(np.subtract(np.asarray(picture), expected, dtype=np.int16)))
    if largest := int(difference.max()):
        share = np.count_nonzero(difference[..., :3]) / difference[..., :3].size
        if largest > max(1, math.ceil(achieved.levelling.gain)) or share > DIFFERING_SHARE:
            return f"differs in {100 * share:.3g}% of its values, by up to {largest} of 255"
    for name in ("luminance", "contrast"):
        measured = getattr(achieved, name)
        for claimed in (getattr(finish, name), getattr(entry.achieved, name)):
            if claimed is not None and abs(measured - claimed) > TOLERANCE + DIFFERING_SHARE:
                return f"has a {name} of {measured:.2f}, where the manifest says {claimed:.2f}"
    return None


def _strays(root: Path, manifest: Manifest) -> Iterator[str]:
    """Yield pictures that a script which lists the folder would take for stimuli."""
    listed = {entry.file for entry in manifest.entries}
    for path in sorted((root / IMAGES).glob("[!.]*.png")):
        if (file := f"{IMAGES}/{path.name}") not in listed:
            yield file
