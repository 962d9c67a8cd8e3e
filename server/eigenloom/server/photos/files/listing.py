"""Finding and naming the photographs in a folder or a zip archive."""

import os
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from natsort import natsort_keygen, ns

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import LANDMARK_SUFFIXES, PICTURE_SUFFIXES
from eigenloom.server.photos.files.decoding import UnusableError, is_photograph

MAX_FILE_BYTES = 2 * 10**9
MAX_ARCHIVE_BYTES = 200 * 10**9  # unpacked

CREDIT_FILE = "CREDIT.txt"
"""Whose photographs these are. A model made from the folder carries its text."""

CONTACT_SHEET_MARK = "Eigenloom contact sheet"
"""Written at the start of a contact sheet, so that one saved among the photographs is not one."""

# Most raw files open as TIFF, but what that shows is a thumbnail.
_RAW_SUFFIXES = {".arw", ".cr2", ".cr3", ".dng", ".nef", ".orf", ".pef", ".raf", ".rw2"}
_NOTES = re.compile(r"(readme|licen[cs]e|\.(csv|json|md|safetensors|tsv|txt|xlsx?|ods))$", re.I)
_SYSTEM_FOLDERS = {"__macosx", "@eadir", "$recycle.bin", "system volume information"}
_SYSTEM_NAMES = _SYSTEM_FOLDERS | {"desktop.ini", "thumbs.db", "icon\r"}
_ZIP_UTF8_FLAG = 0x800
_READ_ERRORS = (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error)


@dataclass(frozen=True)
class File:
    """A file in the folder or the archive."""

    path: str  # under the folder, with "/" between its parts
    size: int
    open: Callable[[], IO[bytes]]

    @property
    def suffix(self) -> str:
        _, dot, ending = self.path.rpartition("/")[2].rpartition(".")
        return f".{ending.lower()}" if dot else ""

    @property
    def stem(self) -> str:
        return self.path[: len(self.path) - len(self.suffix)]

    def read(self) -> bytes:
        if self.suffix in _RAW_SUFFIXES:
            raise UnusableError("is a camera's raw file: export it as JPEG or TIFF")
        if self.size > MAX_FILE_BYTES:
            raise UnusableError(f"is over the limit of {MAX_FILE_BYTES // 10**9} GB")
        try:
            with self.open() as file:
                return file.read(self.size)
        except _READ_ERRORS as error:
            cause = getattr(error, "strerror", None) or error
            raise UnusableError(f"cannot be read ({cause})") from error


@dataclass(frozen=True)
class Photograph:
    name: str  # the face's name
    file: File
    landmarks: File | None


@dataclass(frozen=True)
class Listing:
    source: Path
    photographs: list[Photograph]  # in natural order; one at least
    passed_over: list[str]  # files that are neither pictures nor plainly something else
    credit: str

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(photograph.name for photograph in self.photographs)


@contextmanager
def list_photographs(source: Path) -> Iterator[Listing]:
    """List a folder or a zip archive. Its files can be read until the block ends."""
    if source.is_dir():
        yield _sort_out(source, list(_folder_files(source, "", frozenset())))
        return
    if not source.exists():
        raise InvalidInputError(f"{source} does not exist. Give a folder of photographs.")
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise InvalidInputError(
            f"{source} is neither a folder nor a whole zip archive. Give a folder of photographs."
        ) from None
    with archive:
        yield _sort_out(source, _archive_files(archive))


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _SYSTEM_NAMES


def _spelled(name: str) -> str:
    """Spell accents one way: macOS keeps them apart from their letters."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def _folder_files(folder: Path, prefix: str, above: frozenset[Path]) -> Iterator[File]:
    real = folder.resolve()
    if real in above:  # a link back up
        return
    with os.scandir(folder) as found:
        entries = [entry for entry in found if not _is_hidden(entry.name)]
    for entry in entries:
        path, name = Path(entry), prefix + _spelled(entry.name)
        if entry.is_dir():
            yield from _folder_files(path, f"{name}/", above | {real})
        elif entry.is_file():
            yield File(name, entry.stat().st_size, partial(_open_file, path))
        elif not path.exists():  # a broken link is reported when it is read
            yield File(name, 0, partial(_open_file, path))


def _open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def _archive_files(archive: zipfile.ZipFile) -> list[File]:
    members = archive.infolist()
    if sum(member.file_size for member in members) > MAX_ARCHIVE_BYTES:
        raise InvalidInputError(
            f"{archive.filename} unpacks to over the limit of {MAX_ARCHIVE_BYTES // 10**9} GB. "
            "Unpack it, and give the folder."
        )
    if any(member.flag_bits & 1 for member in members):
        raise InvalidInputError(
            f"{archive.filename} needs a password. Unpack it, and give the folder."
        )
    paths = [(_member_path(member).split("/"), member) for member in members]
    paths = [
        (path, member) for path, member in paths if path[-1] and not any(map(_is_hidden, path))
    ]
    # A zip of a folder holds the folder too, which is no part of its faces' names.
    is_wrapped = len({path[0] for path, _ in paths}) == 1 and all(path[1:] for path, _ in paths)
    return [
        File("/".join(path[is_wrapped:]), member.file_size, partial(archive.open, member))
        for path, member in paths
    ]


def _member_path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _ZIP_UTF8_FLAG:
        with suppress(UnicodeError):  # macOS writes UTF-8 without setting the flag
            path = path.encode("cp437").decode()
    return _spelled(path).replace("\\", "/").removeprefix("./").lstrip("/")


def _sort_out(source: Path, files: list[File]) -> Listing:
    files = sorted(files, key=lambda file: file.path)
    developed = {file.stem for file in files if file.suffix in PICTURE_SUFFIXES}
    # Of both kinds beside one photograph the .tem, which sorts later, is kept.
    landmarks = {file.stem.casefold(): file for file in files if file.suffix in LANDMARK_SUFFIXES}
    named: list[tuple[str, File]] = []
    passed_over = []
    for file in files:
        if file.suffix in PICTURE_SUFFIXES:
            if not _peek(file, lambda start: CONTACT_SHEET_MARK.encode() in start.read(128)):
                named.append((file.stem, file))
        elif file.suffix in _RAW_SUFFIXES:
            if file.stem not in developed:
                named.append((file.stem, file))
        elif file.suffix not in LANDMARK_SUFFIXES:
            if _peek(file, is_photograph):
                named.append((file.path, file))
            elif not _NOTES.search(file.path):
                passed_over.append(file.path)

    if not named:
        raise InvalidInputError(f"{source} holds no photographs. Give a folder that does.")
    uses = Counter(name for name, _ in named)
    photographs = [
        Photograph(
            name if uses[name] == 1 else file.path,
            file,
            landmarks.get(file.path.casefold()) or landmarks.get(name.casefold()),
        )
        for name, file in named
    ]
    natural = natsort_keygen(alg=ns.IGNORECASE)
    photographs.sort(key=lambda photograph: natural(photograph.name.split("/")))
    credit = b"".join(file.read() for file in files if file.path == CREDIT_FILE)
    return Listing(
        source, photographs, passed_over, " ".join(credit.decode("utf-8-sig", "replace").split())
    )


def _peek(file: File, test: Callable[[IO[bytes]], bool]) -> bool:
    if file.size > MAX_FILE_BYTES:
        return False
    try:
        with file.open() as opened:
            return test(opened)
    except _READ_ERRORS:
        return False
