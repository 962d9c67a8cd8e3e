import shutil
import zipfile

import pytest
from PIL import Image

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.files import listing
from tests.server.photos.scenes import saved

PICTURE = saved(Image.new("L", (4, 4)))
PICTURES = {
    "a.jpg": "a.jpg",
    "a.png": "a.png",
    "Rene\N{COMBINING ACUTE ACCENT}e Ng.PNG": "Renée Ng",
    "s2/9.pgm": "s2/9",
    "s2/10.pgm": "s2/10",
    "s10/1.JPG": "s10/1",
    "subject01.happy": "subject01.happy",
    "z": "z",
}
CLUTTER = {
    "._a.jpg": b"\0\5\26\7",
    ".DS_Store": b"\0",
    "s2/Thumbs.db": b"\xd0\xcf",
    "__MACOSX/s2/9.pgm": b"",
    "notes.txt": b"P1 came late",
    "consent.pdf": b"%PDF",
    "a.NEF": b"II*\0",
    "s10/1.TEM": b"0",
}


@pytest.fixture
def folder(tmp_path):
    for name, content in {**dict.fromkeys(PICTURES, PICTURE), **CLUTTER}.items():
        (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "lab" / name).write_bytes(content)
    return tmp_path / "lab"


@pytest.mark.parametrize("zipped", [None, "the folder", "its files"])
def test_a_cluttered_folder_or_its_zip_gives_names_in_natural_order(folder, zipped):
    if zipped:
        root, base = (folder.parent, "lab") if zipped == "the folder" else (folder, ".")
        folder = type(folder)(shutil.make_archive(str(folder), "zip", root, base))
    with listing.list_photographs(folder) as found:
        assert [each.name for each in found.photographs] == list(PICTURES.values())
        assert {each.file.read() for each in found.photographs} == {PICTURE}
        assert [each.name for each in found.photographs if each.landmarks] == ["s10/1"]
        assert found.passed_over == ["consent.pdf"]


def test_a_link_back_up_the_folder_is_not_followed(folder):
    (folder / "s2" / "again").symlink_to(folder, target_is_directory=True)
    with listing.list_photographs(folder) as found:
        assert len(found.photographs) == len(PICTURES)


def test_an_archive_past_the_limit_is_refused_by_its_index(tmp_path):
    with zipfile.ZipFile(tmp_path / "huge.zip", "w") as archive:
        archive.writestr("a.png", PICTURE)
        archive.infolist()[0].file_size = listing.MAX_ARCHIVE_BYTES + 1
    with pytest.raises(InvalidInputError, match="limit of 200 GB"):
        listing.list_photographs(tmp_path / "huge.zip").__enter__()


@pytest.mark.parametrize(("name", "cause"), [("a.png", "neither a folder"), ("b", "not exist")])
def test_what_is_not_a_folder_is_refused(folder, name, cause):
    with pytest.raises(InvalidInputError, match=cause):
        listing.list_photographs(folder / name).__enter__()
