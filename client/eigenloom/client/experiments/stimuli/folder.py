"""A set's folder: it appears whole or not at all, and replaces only what an earlier set wrote."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from eigenloom.client.experiments.folders import refuse_others, staging
from eigenloom.client.experiments.stimuli import manifest
from eigenloom.errors import InvalidInputError


@contextmanager
def staged(folder: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a place to write `names`, the images and the manifest, which then move to `folder`.

    The folder may hold other files, such as the experiment and its data. They stay.
    """
    with staging(folder) as stage:
        _replaced(folder, names, overwrite)
        (stage / manifest.IMAGES).mkdir()
        yield stage
        # Asked again, now that the images have names, and since another set may have arrived.
        images = (f"{manifest.IMAGES}/{path.name}" for path in (stage / manifest.IMAGES).iterdir())
        for path in _replaced(folder, chain(names, images), overwrite):
            path.unlink(missing_ok=True)
        _move(stage / manifest.IMAGES, folder / manifest.IMAGES)
        for name in (*names, manifest.NAME):
            (stage / name).replace(folder / name)


def _replaced(folder: Path, names: Iterable[str], overwrite: bool) -> list[Path]:
    """Return the files of the set that is there, or refuse to go on."""
    own: list[str] = []
    if (folder / manifest.NAME).exists():
        if not overwrite:
            raise InvalidInputError(
                f"{folder} already holds a set. Choose another folder, or pass --overwrite."
            )
        earlier = manifest.read_manifest(folder)
        own = [*earlier.digests, *(entry.file for entry in earlier.entries)]
    refuse_others(folder, names if own else (*names, manifest.IMAGES), set(own), "a set")
    return [folder / name for name in own]


def _move(source: Path, target: Path) -> None:
    with suppress(OSError):
        target.rmdir()
    if not target.exists():
        source.rename(target)
        return
    for path in source.iterdir():
        path.replace(target / path.name)
