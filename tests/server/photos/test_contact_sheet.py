from concurrent.futures import Future
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from eigenloom.errors import InvalidInputError
from eigenloom.server.commands import main
from eigenloom.server.photos import contact_sheet
from eigenloom.server.photos.alignment.preparation import Preparation
from eigenloom.server.photos.face_set import FaceSet
from eigenloom.server.photos.files.listing import list_photographs
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.model_file import load_model
from eigenloom.server.training import save_with_contact_sheet


def plain_faces(count, outliers=()):
    pixels = np.broadcast_to(np.uint8(90), (count, 4, 24))
    return FaceSet(tuple(map(str, range(count))), pixels, Preparation(), outliers=outliers)


def write_contact_sheet(faces, path):
    contact_sheet.save_contact_sheet(contact_sheet.contact_sheet(faces), path)


def has_red(path):
    red, green, _ = np.asarray(Image.open(path), int).T
    return (red - green > 120).any()


def test_only_an_outlier_is_marked(tmp_path):
    write_contact_sheet(plain_faces(5), tmp_path / "plain.jpg")
    write_contact_sheet(plain_faces(5, (3,)), tmp_path / "marked.jpg")
    assert (has_red(tmp_path / "plain.jpg"), has_red(tmp_path / "marked.jpg")) == (False, True)


@pytest.mark.parametrize(
    ("name", "text"), [("José/01", "7  Jose/01"), ("0" * 40, "7  .." + "0" * 13)]
)
def test_a_caption_is_the_number_and_the_end_of_the_name_as_pillow_writes_them(name, text):
    caption = contact_sheet._caption(7, name)
    expected = Image.new("L", caption.size)
    ImageDraw.Draw(expected).text((0, 0), text, 255, ImageFont.load_default(11))
    assert caption.width <= 96
    assert np.abs(np.asarray(caption, int) - np.asarray(expected)).mean() < 1


def test_a_huge_set_gets_a_small_sheet_that_still_shows_its_outlier(tmp_path):
    write_contact_sheet(plain_faces(100_000, (54_321,)), tmp_path / "sheet.jpg")
    assert max(Image.open(tmp_path / "sheet.jpg").size) < 4000
    assert has_red(tmp_path / "sheet.jpg")


def test_a_sheet_saved_among_the_photographs_is_not_taken_for_one(tmp_path):
    write_contact_sheet(plain_faces(2), tmp_path / "sheet.jpg")
    Image.new("L", (4, 4)).save(tmp_path / "face.png")
    with list_photographs(tmp_path) as listing:
        assert listing.names == ("face",)


def test_a_model_is_kept_though_its_sheet_cannot_be_written(tmp_path, orl_faces):
    model, sheet = fit_model(orl_faces[:3], ["a", "b", "c"]), Future()
    sheet.set_result(Image.new("L", (4, 4)))
    (tmp_path / "lab.faces.jpg").mkdir()
    with pytest.raises(InvalidInputError, match="The model is in"):
        save_with_contact_sheet(model, sheet, tmp_path / "lab.safetensors")
    assert load_model(tmp_path / "lab.safetensors").hash == model.hash


def test_a_model_is_kept_though_its_summary_cannot_be_printed(tmp_path, orl_faces):
    (photos := tmp_path / "photos").mkdir()
    for at, face in enumerate(orl_faces[:4]):
        Image.fromarray(face).save(photos / f"{at}.png")
    output = tmp_path / "lab.safetensors"
    with patch("eigenloom.server.description.describe_training", side_effect=BrokenPipeError):
        assert main(["train", str(photos), "--align", "none", "-o", str(output)])
    assert len(load_model(output).faces) == 4


def test_an_earlier_models_sheet_does_not_stand_in_for_one_that_failed(tmp_path, orl_faces):
    model, sheet = fit_model(orl_faces[:3], ["a", "b", "c"]), Future()
    sheet.set_exception(OSError("No space left on device"))
    (tmp_path / "lab.faces.jpg").write_bytes(b"other faces")
    with pytest.raises(InvalidInputError, match="has no sheet"):
        save_with_contact_sheet(model, sheet, tmp_path / "lab.safetensors")
    assert [path.name for path in tmp_path.iterdir()] == ["lab.safetensors"]
