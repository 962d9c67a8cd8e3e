"""A set's folder: it appears whole or not at all, and replaces only what an earlier set wrote."""

import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenloom.client.experiments.stimuli import manifest
from eigenloom.errors import InvalidInputError


@contextmanager
def staged(folder: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a place to write `names`, the images and the manifest, which then move to `folder`.

    The folder may hold other files, such as the experiment and its data. They stay.
    """
    if folder.exists() and not folder.is_dir():
        raise InvalidInputError(f"{folder} is a file. Give the name of a folder.")
    _replaced(folder, names, overwrite)
    is_new = not folder.exists()
    stage = folder / f".{uuid.uuid4().hex}.partial"
    try:
        (stage / manifest.IMAGES).mkdir(parents=True)
        yield stage
        # Asked again, since another set may have arrived meanwhile.
        for path in _replaced(folder, names, overwrite):
            path.unlink(missing_ok=True)
        _move(stage / manifest.IMAGES, folder / manifest.IMAGES)
        for name in (*names, manifest.NAME):
            (stage / name).replace(folder / name)
    finally:
        shutil.rmtree(stage, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _replaced(folder: Path, names: Sequence[str], overwrite: bool) -> list[Path]:
    """Return the files of the set that is there, or refuse to go on."""
    own: list[str] = []
    if (folder / manifest.NAME).exists():
        if not overwrite:
            raise InvalidInputError(
                f"{folder} already holds a set. Choose another folder, or pass --overwrite."
            )
        earlier = manifest.read_manifest(folder)
        own = [*earlier.digests, *(entry.file for entry in earlier.entries)]
    for name in names if own else (*names, manifest.IMAGES):
        if (folder / name).exists() and name not in own:
            raise InvalidInputError(
                f"{folder / name} is in the way, and is no part of a set. "
                "Move it, or choose another folder."
            )
    return [folder / name for name in own]


def _move(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.rmdir()
    if not target.exists():
        source.rename(target)
        return
    for path in source.iterdir():
        path.replace(target / path.name)
