import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from eigenloom.client.saved import write_png
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.new_photograph import prepare_face
from eigenloom.server.photos.alignment.preparation import Preparation, make_face
from eigenloom.v1.faces_pb2 import ModelChoice
from tests.server.photos.scenes import difference, saved, tem, template


def test_a_preparation_survives_json():
    preparation = Preparation(size=(64, 80), colour=True, levels=16, crop=1.25)
    assert Preparation.from_json(json.loads(json.dumps(preparation.to_json()))) == preparation


def test_a_preparation_of_another_version_is_refused():
    with pytest.raises(InvalidInputError, match="Train it again"):
        Preparation.from_json({**Preparation().to_json(), "version": 2})


@pytest.mark.parametrize("wrong", [{"levels": 1}, {"crop": float("nan")}, {"size": (0, 9)}])
def test_an_impossible_option_is_named(wrong):
    with pytest.raises(InvalidInputError, match=f"--{next(iter(wrong))} is"):
        Preparation(**wrong)


@pytest.mark.parametrize("colour", [False, True])
@pytest.mark.parametrize("with_landmarks", [False, True])
def test_a_jpeg_gives_the_same_face_as_its_clean_png(london, colour, with_landmarks):
    landmarks = tem(template(london[3])) if with_landmarks else None
    faces = [
        prepare_face(photograph, Preparation(colour=colour), landmarks=landmarks).pixels
        for photograph in (london[3].read_bytes(), np.asarray(Image.open(london[3])))
    ]
    assert faces[0].shape == ((225, 151, 3) if colour else (225, 151))
    assert difference(*faces) < 1


def test_a_grey_copy_gives_the_very_same_face_on_any_thread(portrait):
    files = [saved(portrait), saved(portrait.convert("L"))] * 2
    with ThreadPoolExecutor(2) as pool:
        first, *others = pool.map(lambda file: prepare_face(file, Preparation()).pixels, files)
    assert all(np.array_equal(first, other) for other in others)


def test_an_unknown_template_gives_the_face_that_the_right_one_does(london):
    photograph, points = london[5].read_bytes(), template(london[5])
    face = make_face(photograph, Preparation(), landmarks=tem(np.roll(points, 40, axis=0)))
    assert face.eyes_were_found
    np.testing.assert_allclose(
        face.framing.from_photograph(points[:2]), [[46.5, 99], [104.5, 99]], atol=1.5
    )


@pytest.mark.parametrize(("scale", "cause"), [(0.8, "puts them at"), (2, "is 1350 x 1350, but")])
def test_landmarks_for_another_size_of_the_photograph_are_refused(london, scale, cause):
    with pytest.raises(InvalidInputError, match=f"^a.jpg .*{cause}"):
        prepare_face(
            london[0].read_bytes(),
            Preparation(),
            name="a.jpg",
            landmarks=tem(template(london[0]) * scale),
        )


def test_an_array_of_the_faces_shape_is_taken_as_it_is():
    noise = np.random.default_rng(0).integers(0, 256, (225, 151), np.uint8)
    assert np.array_equal(prepare_face(noise, Preparation(levels=4)).pixels, noise)


def test_sixteen_levels_are_evenly_spaced_and_nearest():
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    face = prepare_face(
        saved(Image.fromarray(ramp)), Preparation("none", (16, 16), levels=16)
    ).pixels
    assert np.unique(face).tolist() == list(range(0, 256, 17))
    assert abs(face.astype(int) - ramp).max() == 8


def test_a_model_of_unresized_photographs_refuses_another_size(portrait):
    with pytest.raises(InvalidInputError, match=r"is 300 x 380, but .* 92 x 112"):
        prepare_face(saved(portrait), Preparation("none", (92, 112), resize=False))


@pytest.mark.parametrize("direction", range(8))
def test_landmarks_from_before_a_small_crop_are_refused(london, direction):
    angle = direction * np.pi / 4
    for path in london[direction::40]:
        points = template(path)
        points += (
            0.15 * np.linalg.norm(points[1] - points[0]) * np.array([np.cos(angle), np.sin(angle)])
        )
        with pytest.raises(InvalidInputError, match="puts them at"):
            make_face(path.read_bytes(), Preparation(), landmarks=tem(points))


def test_a_photograph_resized_to_the_faces_size_is_still_aligned(london):
    small = Image.open(london[0]).crop((222, 0, 1128, 1350)).resize((151, 225))
    face = prepare_face(saved(small), Preparation())
    assert face.eyes_were_found


def test_a_rendered_png_is_never_aligned_again(london, tmp_path):
    face = prepare_face(london[0].read_bytes(), Preparation()).pixels
    write_png(tmp_path / "face.png", face, np.zeros(1), "natural", ModelChoice())
    again = prepare_face((tmp_path / "face.png").read_bytes(), Preparation(had_face_sized=True))
    assert np.array_equal(again.pixels, face)


@pytest.mark.parametrize("damage", [{"size": 7}, {"unknown": 1}, {"template": {"points": None}}])
def test_a_damaged_record_of_the_preparation_is_explained(damage):
    with pytest.raises(InvalidInputError, match="damaged"):
        Preparation.from_json(Preparation().to_json() | damage)
