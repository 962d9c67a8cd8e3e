import os
import sys
from pathlib import Path

import pytest

from eigenloom.errors import InvalidInputError
from eigenloom.formats import files
from eigenloom.formats.files import replacing

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs modes and owners")


@pytest.fixture
def path(tmp_path):
    (tmp_path / "ratings.csv").write_bytes(b"old")
    return tmp_path / "ratings.csv"


def write(path, **options):
    with replacing(path, **options) as partial:
        partial.write_bytes(b"new")


def hold_open(monkeypatch, attempts):
    """Refuse to rename, as Windows does while a program has the file open."""
    rename, refusals = Path.replace, iter(range(attempts))

    def replace(source, target):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied", str(source))
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)


def test_a_file_that_is_open_for_a_moment_is_waited_for(monkeypatch, path):
    hold_open(monkeypatch, 2)
    write(path)
    assert path.read_bytes() == b"new"


def test_a_file_that_stays_open_is_named_and_left_as_it_was(monkeypatch, path):
    hold_open(monkeypatch, 1000)
    monkeypatch.setattr(files, "_BUSY_SECONDS", 0.1)
    with pytest.raises(InvalidInputError, match=r"ratings\.csv is open in another program"):
        write(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"old"]


def test_a_failure_to_write_names_the_file_that_was_asked_for(path):
    with pytest.raises(FileNotFoundError) as failure, replacing(path) as partial:
        partial.read_bytes()
    assert failure.value.filename == str(path)


@posix_only
def test_only_a_file_is_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, kind in {"pipe": "device", ".": "folder"}.items():
        with pytest.raises(InvalidInputError, match=f"is a {kind}"):
            write(tmp_path / name)


@posix_only
@pytest.mark.parametrize(
    ("private", "before", "after"),
    [(False, 0o600, 0o600), (True, None, 0o600), (True, 0o640, 0o640), (True, 0o644, 0o640)],
)
def test_permissions_are_kept_and_a_private_file_is_never_everyones(path, private, before, after):
    path.chmod(before) if before else path.unlink()
    write(path, private=private)
    assert path.stat().st_mode & 0o777 == after


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs root")
def test_what_root_writes_for_a_service_is_the_services(path):
    os.chown(path, 1234, 1234)
    os.chown(path.parent, 4321, 4321)
    for each in (path, path.with_name("new")):
        write(each, private=True)
    assert [each.stat().st_uid for each in (path, path.with_name("new"))] == [1234, 4321]
