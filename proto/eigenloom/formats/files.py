"""Writing files safely: whole or not at all, and under names that stay in their folder."""

import os
import re
import sys
import time
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from eigenloom.errors import InvalidInputError

PICTURE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".hif", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg"}
    | {".mpo", ".pbm", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
)
MODEL_SUFFIX = ".safetensors"
WEIGHTS_SUFFIXES = frozenset({".csv", ".npy", ".ods", ".tsv", ".txt", ".xls", ".xlsx"})
LANDMARK_SUFFIXES = (".tem", ".pts")


# Windows does not replace a file that is open. A virus scanner or a server soon lets go of it.
_BUSY_SECONDS = 3.0


def user_path(path: str | os.PathLike[str]) -> Path:
    """Return a path as a person means it: neither Python nor Windows' shells expand `~`."""
    # Path.expanduser would raise on a name such as ~1.jpg.
    return Path(os.path.expanduser(path))  # noqa: PTH111


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yield a temporary path to write, which becomes `path` if the block succeeds.

    It keeps the permissions of a file that it replaces. A `private` file is its owner's alone if
    it is new, and never everyone's.
    """
    if (is_taken := path.exists()) and not path.is_file():
        kind = "folder" if path.is_dir() else "device"
        raise InvalidInputError(f"{path} is a {kind}. Give the name of a file to write.")
    if not path.parent.is_dir():
        path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(6).hex()}.partial")
    try:
        if private:
            partial.touch(0o600, exist_ok=False)
        yield partial
        with partial.open("rb+", buffering=0) as file:
            os.fsync(file.fileno())
        if is_taken or private:
            _pass_on_permissions(path, partial, private)
        _rename(partial, path)
    except BaseException as error:
        with suppress(OSError):
            partial.unlink()
        if isinstance(error, OSError) and str(error.filename) == str(partial):
            error.filename = str(path)  # the user never gave the other name
        raise


def _pass_on_permissions(path: Path, partial: Path, private: bool) -> None:
    """On Windows, a file has those of its folder."""
    if sys.platform != "win32":
        is_root = os.geteuid() == 0
        with suppress(OSError):  # some disks have no owners, and a group may not be ours to give
            if path.exists():
                old = path.stat()
                os.chown(partial, old.st_uid if is_root else -1, old.st_gid)
                partial.chmod(old.st_mode & (0o770 if private else 0o777))
            elif private and is_root:  # or, after `sudo`, a service could not read its own folder
                os.chown(partial, path.parent.stat().st_uid, -1)


def _rename(partial: Path, path: Path) -> None:
    deadline = time.monotonic() + _BUSY_SECONDS
    while time.monotonic() < deadline:
        with suppress(PermissionError):
            partial.replace(path)
            return
        time.sleep(0.05)
    raise InvalidInputError(
        f"{path} is open in another program, or is read-only. Close it, or choose another name."
    )


def in_natural_order(name: str) -> str:
    """A key that sorts 2 before 10, in any letter case."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(40), name.casefold())


def readable_name(name: str) -> str:
    """Return a file's name with any bytes that are not valid text spelled out."""
    return name.encode(errors="backslashreplace").decode()


def safe_stem(name: str) -> str:
    """Return a short part of a file's name that suits any system. It may be empty."""
    # ASCII, because a locale may allow no more, and systems store accents in different forms.
    bare = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return re.sub(r"[^\w+-]+", "_", bare)[:50].strip("_")


def numbered_stems(names: Sequence[str]) -> list[str]:
    """Return distinct file stems, such as `007-s1_7`, that sort in order and suit any system."""
    digits = len(str(len(names)))
    return [f"{n:0{digits}}-{safe_stem(name)}".rstrip("-") for n, name in enumerate(names, 1)]
