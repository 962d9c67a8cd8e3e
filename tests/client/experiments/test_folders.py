import os

import pytest

from eigenloom.client import InvalidInputError
from eigenloom.client.experiments.folders import staged

OLD = {"index": "old", "table.csv": "old", "images/1-a.png": "old", "runs/p1.png": "old"}
NEW = {"index": "new", "table.csv": "new", "images/1-A.png": "new", "faces/p1.png": "new"}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, "ascii")


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.is_file() and path.read_text("ascii")
        for path in folder.rglob("*")
    }


def replace_old(folder):
    with staged(folder, "index", lambda: OLD.keys() - {"index"}) as stage:
        write(stage, NEW)


def test_new_files_take_the_place_of_the_earlier_ones_even_where_case_is_ignored(
    tmp_path, monkeypatch
):
    def exists_in_any_case(path):
        return str(path).lower() in {str(other).lower() for other in tmp_path.rglob("*")}

    write(tmp_path, OLD | {"images/mine.png": "mine"})
    monkeypatch.setattr(os.path, "lexists", exists_in_any_case)
    replace_old(tmp_path)
    assert contents(tmp_path) == NEW | {"images/mine.png": "mine", "images": False, "faces": False}


@pytest.mark.parametrize("held", ["table.csv", "index", "faces/p1.png"])
def test_a_file_that_windows_will_not_move_leaves_the_folder_as_it_was(tmp_path, monkeypatch, held):
    def rename(source, target, rename=os.rename):
        if str(source).endswith(held):
            raise PermissionError(13, "The file is being used by another process", source)
        rename(source, target)

    write(tmp_path, OLD)
    before = contents(tmp_path)
    monkeypatch.setattr(os, "rename", rename)
    with pytest.raises(PermissionError):
        replace_old(tmp_path)
    assert contents(tmp_path) == before


def test_a_users_file_in_the_way_leaves_the_folder_as_it_was(tmp_path):
    write(tmp_path, OLD | {"faces/p1.png": "mine"})
    before = contents(tmp_path)
    with pytest.raises(InvalidInputError, match=r"p1.png is in the way"):
        replace_old(tmp_path)
    assert contents(tmp_path) == before
