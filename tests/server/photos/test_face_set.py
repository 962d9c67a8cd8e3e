import shutil

import numpy as np
import pytest
from PIL import Image

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos import face_set
from eigenloom.server.photos.alignment.new_photograph import prepare_face
from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from tests.server.photos.scenes import saved, template


@pytest.fixture
def person(data, tmp_path):
    """A folder with one person's ten ORL photographs."""
    for path in (data / "orl" / "s1").iterdir():
        shutil.copyfile(path, tmp_path / path.name)
    return tmp_path


def test_a_large_set_is_mapped_from_a_file_with_its_pixels_as_they_are(
    data, orl_faces, monkeypatch
):
    monkeypatch.setattr(face_set, "IN_MEMORY_BYTES", 100_000)
    faces = load_faces(data / "orl", PhotoOptions("none"))
    assert isinstance(faces.pixels, np.memmap)
    assert np.array_equal(faces.pixels, orl_faces)
    assert faces.names[8:11] == ("s1/9", "s1/10", "s2/1")
    assert not any("uplicates" in note for note in faces.notes)


def test_a_new_photograph_is_prepared_exactly_as_a_learned_one(person):
    faces = load_faces(person, PhotoOptions(size=(60, 70), levels=16, crop=1.3, colour=True))
    again = prepare_face((person / "7.pgm").read_bytes(), faces.preparation).pixels
    assert np.array_equal(again, faces.pixels[6])


def test_every_unusable_photograph_is_listed_at_once_and_can_be_skipped(person):
    (person / "2.pgm").write_bytes(b"")
    (person / "5.pgm").write_bytes((person / "5.pgm").read_bytes()[:5000])
    Image.new("L", (92, 112), 90).save(person / "8.pgm")
    with pytest.raises(InvalidInputError, match=r"3 of 10 .* --skip-unusable") as refusal:
        load_faces(person, PhotoOptions())
    faces = load_faces(person, PhotoOptions(skip_unusable=True))
    assert faces.names == ("1", "3", "4", "6", "7", "9", "10")
    for cause in ("2.pgm is empty", "5.pgm is cut short", "8.pgm shows no face"):
        assert cause in str(refusal.value)
        assert any(cause in note for note in faces.notes)


def test_mixed_sizes_need_a_size_when_they_are_not_aligned(person):
    Image.open(person / "3.pgm").resize((184, 224)).save(person / "3.pgm")
    with pytest.raises(
        InvalidInputError, match=r"3\.pgm is 184 x 224, but the other 9 .* 92 x 112"
    ):
        load_faces(person, PhotoOptions("none"))
    assert load_faces(person, PhotoOptions("none", (46, 56))).pixels.shape == (10, 56, 46)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(InvalidInputError, match="holds no photographs"):
        load_faces(tmp_path, PhotoOptions())


def test_yales_nine_duplicate_pairs_are_named(data):
    notes = load_faces(data / "yale" / "Original", PhotoOptions("none")).notes
    (note,) = (note for note in notes if note.startswith("Duplicates"))
    assert note.count("=") == 9
    assert "subject04.normal = subject04.sad" in note


def test_a_photograph_saved_again_as_jpeg_is_a_near_duplicate(person):
    (person / "copy.jpg").write_bytes(saved(Image.open(person / "4.pgm"), "JPEG"))
    assert "Near duplicates, all kept: 4 ~ copy." in load_faces(person, PhotoOptions("none")).notes


def test_a_set_keeps_its_copies_and_where_each_face_lay_in_its_photograph(london, tmp_path):
    paths = [london[0], london[1], london[0]]
    for name, path in zip("abc", paths, strict=True):
        for suffix in (".jpg", ".tem"):
            shutil.copyfile(path.with_suffix(suffix), tmp_path / f"{name}{suffix}")
    faces = load_faces(tmp_path, PhotoOptions())
    assert (faces.copies.identical, faces.copies.near) == ([[0, 2]], [])
    for framing, path in zip(faces.framings, paths, strict=True):
        pupils = framing.from_photograph(template(path)[:2])
        np.testing.assert_allclose(pupils, [[46.5, 99], [104.5, 99]], atol=0.01)


def test_only_the_face_with_wrong_eyes_is_an_outlier(london, tmp_path):
    rows = ["name,left_x,left_y,right_x,right_y", "nobody,1,1,9,9"]
    for at, path in enumerate(london[30:45]):
        shutil.copyfile(path, tmp_path / path.name)
        eyes = template(path)[:2] + np.array([0, 60 * (at == 4)])
        rows.append(",".join([path.name, *map(str, eyes.ravel())]))
    (tmp_path / "eyes.csv").write_text("\n".join(rows))
    faces = load_faces(tmp_path, PhotoOptions(eyes=tmp_path / "eyes.csv"))
    assert faces.outliers == (4,)
    assert "'nobody' (line 2)" in faces.notes[0]


def test_bad_exposures_are_named_and_marked_but_a_dark_face_is_not(person):
    face = np.asarray(Image.open(person / "1.pgm"))
    Image.fromarray(face // 16).save(person / "black.png")
    Image.fromarray((face * 3.0).clip(0, 255).astype(np.uint8)).save(person / "white.png")
    Image.fromarray(face // 4).save(person / "dark.png")
    faces = load_faces(person, PhotoOptions("none"))
    assert [faces.names[index] for index in faces.outliers] == ["black", "white"]
    assert any("Nearly black" in note and "black" in note for note in faces.notes)
    assert any("Blown out" in note and "white" in note for note in faces.notes)


def test_photographs_that_happen_to_have_the_faces_size_are_still_aligned(person):
    faces = load_faces(person, PhotoOptions(size=(92, 112), crop=1.2))
    for name, face in zip(faces.names, faces.pixels, strict=True):
        again = prepare_face((person / f"{name}.pgm").read_bytes(), faces.preparation).pixels
        assert np.array_equal(again, face)


def test_a_grey_photograph_among_colour_ones_is_named(portrait, tmp_path):
    for name, image in {"a": portrait, "b": portrait.convert("L"), "c": portrait}.items():
        image.save(tmp_path / f"{name}.bmp")
    faces = load_faces(tmp_path, PhotoOptions("none", colour=True))
    assert "Grey, among faces in colour: b." in faces.notes
