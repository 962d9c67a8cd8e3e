import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy.spatial import procrustes

from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.landmarks import read_landmarks
from eigenloom.server.photos.alignment.template import find_landmarks
from eigenloom.server.photos.face_set import SHAPE_OPTIONS, PhotoOptions, load_faces
from eigenloom.server.projection import landmark_file, project_photograph
from eigenloom.server.space.model_file import load_model, save_model
from eigenloom.server.space.synthesis import Synthesis
from eigenloom.server.training import TrainingOptions, train
from tests.server.photos.scenes import copy_london

OPTIONS = replace(SHAPE_OPTIONS, size=(192, 256))
SHAPE = TrainingOptions("shape")
INNER = np.s_[..., 86:182, 58:134, :]


def weights_of(found):
    return found.space.project_each([found.unwarped()])[0]


@pytest.fixture(scope="module")
def sets(data, tmp_path_factory):
    """Eight faces' folder, faces and model: with .tem files, and smiling without."""
    made = {}
    for kind in ("neutral_front", "smiling_front"):
        folder = copy_london(data, kind, 8, tmp_path_factory.mktemp(kind))
        faces = load_faces(folder, OPTIONS)
        made[kind] = folder, faces, train(faces, SHAPE)
    return made


@pytest.fixture(params=["neutral_front", "smiling_front"])
def either(sets, request):
    return sets[request.param]


@pytest.fixture
def model(sets):
    return sets["neutral_front"][2]


@pytest.fixture
def folder(data, tmp_path):
    return copy_london(data, "neutral_front", 3, tmp_path)


def picture(model, weights, **options):
    return model.space.render(weights[None], **options)[0][0]


def rewrite(path, change):
    points = change(read_landmarks(path.read_bytes()).points)
    np.savetxt(path, points, header=str(len(points)), comments="")


def test_learned_faces_come_back_as_their_photographs(either):
    _, faces, model = either
    errors = model.space.render(model.profiles)[0][INNER] - faces.pixels[INNER].astype(float)
    assert 10 * np.log10(255**2 / np.square(errors).mean()) > 40


def test_a_morphs_landmarks_found_afresh_lie_midway(either):
    _, faces, model = either
    midway = np.mean([find_landmarks(face).points for face in faces.pixels[2:4]], axis=0)
    found = find_landmarks(picture(model, model.profiles[2:4].mean(axis=0))).points
    eye_distance = np.linalg.norm(midway[0] - midway[1])
    assert np.linalg.norm(found - midway, axis=1).mean() < 0.02 * eye_distance


def test_alignment_keeps_each_files_shape_and_fits_it_to_the_mean(sets):
    folder, faces, _ = sets["neutral_front"]
    mean = faces.preparation.template.landmarks.points
    for name, points in zip(faces.names, faces.landmarks, strict=True):
        given = np.loadtxt(folder / f"{name}.tem", skiprows=1, max_rows=189)
        assert procrustes(given, points)[2] < 1e-9
        np.testing.assert_allclose(points.mean(axis=0), mean.mean(axis=0), atol=1e-2)


def test_shape_and_texture_vary_equally(model):
    assert model.space.groups == {"shape": range(7), "texture": range(7, 14)}
    variances = model.profiles.var(axis=0, ddof=1)
    assert variances[:7].sum() == pytest.approx(variances[7:].sum(), rel=1e-4)
    np.testing.assert_allclose(variances, model.eigenvalues, rtol=1e-3)


def test_only_a_change_of_texture_is_linear(model):
    space, start = model.space, model.profiles[0]
    for name, group in space.groups.items():
        step = np.zeros_like(start)
        step[group] = model.profiles[1, group]
        blend = space.synthesize(start) + space.change(step, at=start)
        is_blend = np.allclose(space.synthesize(start + step), blend, atol=0.01)
        assert is_blend == space.is_linear(step) == (name == "texture")


def test_a_face_is_the_same_alone_in_a_batch_on_threads_and_by_steps(model):
    rows, weights = [], model.profiles[0]
    for index in (0, 9, 9, 3, 12):
        weights = weights + model.deviations * (np.arange(14) == index)
        rows.append(weights)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(model.space.synthesize, rows))
    synthesis = None
    for weights, expected, batched in zip(
        rows, alone, model.space.render(np.array(rows))[0], strict=True
    ):
        synthesis = Synthesis.of(model.space, weights, near=synthesis)
        np.testing.assert_allclose(synthesis.picture, expected, atol=0.01)
        np.testing.assert_allclose(batched, expected.clip(0, 255), atol=0.51)


def test_the_gram_matrix_of_unwarped_faces_is_that_of_their_features(sets):
    _, faces, model = sets["neutral_front"]
    features = model.space.features(faces.pixels, faces.landmarks).astype(float)
    gram = model.space.gram(list(map(model.space.unwarped, faces.pixels, faces.landmarks)))
    np.testing.assert_allclose(gram, features @ features.T, atol=1e-5 * gram.max())


def test_a_shape_eigenvector_is_shown_by_the_edges_that_it_moves(model):
    unit = np.eye(14, dtype=np.float32)[0]
    shown = picture(model, unit, stretch=True)
    assert shown[INNER].std() > 5 * shown[:15, :15].std()
    np.testing.assert_allclose(picture(model, 900 * unit, stretch=True), shown, atol=1)


def test_a_learned_photograph_projects_to_its_profile(either):
    folder, faces, model = either
    path = folder / f"{faces.names[3]}.jpg"
    beside = path.with_suffix(".tem")
    found = project_photograph(
        model, path.read_bytes(), landmarks=beside.read_bytes() if beside.exists() else None
    )
    assert np.array_equal(found.pixels, faces.pixels[3])
    np.testing.assert_allclose(weights_of(found), model.profiles[3], atol=1)


def test_a_model_of_tem_files_takes_a_photograph_without_one(sets):
    folder, faces, model = sets["neutral_front"]
    for at, name in enumerate(faces.names):
        found = project_photograph(model, (folder / f"{name}.jpg").read_bytes())
        distances = np.linalg.norm(model.profiles - weights_of(found), axis=1)
        assert distances[at] < 0.5 * np.delete(distances, at).min()


@pytest.mark.parametrize(("size", "colour"), [((300, 400), True), ((150, 200), False)])
def test_placed_landmarks_are_near_the_files_in_a_model_of_any_size(sets, size, colour):
    folder = sets["neutral_front"][0]
    faces = load_faces(folder, replace(OPTIONS, size=size, colour=colour))
    model = train(faces, SHAPE)
    for name, given in zip(faces.names[:3], faces.landmarks, strict=False):
        found = project_photograph(model, (folder / f"{name}.jpg").read_bytes()).landmarks
        misses = np.linalg.norm(found - given, axis=1) / np.linalg.norm(given[0] - given[1])
        assert misses.mean() < 0.03


def test_a_synthesized_face_and_its_tem_file_project_back(either):
    model = either[2]
    weights, file = model.profiles[1:4].mean(axis=0), io.BytesIO()
    Image.fromarray(picture(model, weights)).save(file, "PNG")
    tem = landmark_file(model, weights).encode()
    found = project_photograph(model, file.getvalue(), landmarks=tem)
    assert np.linalg.norm(weights_of(found) - weights) < 0.02 * np.linalg.norm(weights)


def test_a_saved_tem_file_has_the_lines_of_those_that_were_learned(sets):
    folder, faces, model = sets["neutral_front"]
    original = (folder / f"{faces.names[0]}.tem").read_text().splitlines()
    written = landmark_file(model, model.average).splitlines()
    assert " ".join(written[190:]).split() == " ".join(original[190:]).split()


def test_the_model_file_keeps_every_pixel(model, tmp_path):
    save_model(model, tmp_path / "m.safetensors")
    loaded = load_model(tmp_path / "m.safetensors")
    assert np.array_equal(picture(loaded, model.profiles[2]), picture(model, model.profiles[2]))


def test_components_count_both_kinds_and_novel_faces_teach_nothing(sets):
    faces = sets["neutral_front"][1]
    model = train(faces, replace(SHAPE, components=5, learn=6))
    assert model.space.rank == sum(map(len, model.space.groups.values())) == 5
    mean = model.space.landmarks(np.zeros(5))
    np.testing.assert_allclose(mean, faces.landmarks[model.learned].mean(axis=0), atol=1e-3)
    projected = model.space.project(faces.pixels, faces.landmarks)
    np.testing.assert_allclose(model.profiles, projected, atol=1)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda points: points[:68], "002_03.tem has 68 points, but the other 2 .* have 189"),
        (lambda points: points * 2, "002_03.jpg is 1350 x 1350, but .* outside it"),
        (lambda points: points / 2, "002_03.jpg has its eyes at"),
        (lambda points: points / 1350, "002_03.jpg has landmarks that all lie within"),
        (lambda points: points[::-1], "002_03.jpg has landmarks that do not lie as"),
    ],
)
def test_wrong_landmarks_are_named(folder, change, message):
    rewrite(folder / "002_03.tem", change)
    with pytest.raises(InvalidInputError, match=message):
        load_faces(folder, OPTIONS)


def test_a_missing_file_is_named_and_can_be_skipped_or_done_without(folder):
    (folder / "002_03.tem").unlink()
    with pytest.raises(InvalidInputError, match=r"002_03\.jpg has no \.tem or \.pts file"):
        load_faces(folder, OPTIONS)
    assert load_faces(folder, replace(OPTIONS, skip_unusable=True)).landmarks.shape == (2, 189, 2)
    assert load_faces(folder, replace(OPTIONS, find_landmarks=True)).landmarks.shape == (3, 500, 2)


def test_a_stray_landmark_file_is_named_and_all_landmarks_are_found(folder):
    (folder / "002_03.tem").unlink()
    (folder / "003_03.tem").unlink()
    faces = load_faces(folder, OPTIONS)
    assert faces.landmarks.shape == (3, 500, 2)
    assert "no landmark file: 001_03.tem." in faces.notes[0]


def test_another_template_is_refused_in_projection(sets):
    folder, _, model = sets["neutral_front"]
    with pytest.raises(InvalidInputError, match=r"new\.jpg has 3 landmarks, but .* has 189"):
        project_photograph(
            model,
            (folder / "001_03.jpg").read_bytes(),
            landmarks=b"3\n1 1\n9 1\n5 9",
            name="new.jpg",
        )


def test_a_labs_own_template_is_framed_like_a_known_one(folder):
    known = load_faces(folder, OPTIONS).landmarks
    for path in folder.glob("*.tem"):
        rewrite(path, lambda points: points[20:])
    assert abs(load_faces(folder, OPTIONS).landmarks - known[:, 20:]).mean() < 2


def test_a_tight_photograph_fades_out_and_leaves_no_streaks(data, tmp_path):
    shutil.copyfile(data / "orl/s1/1.pgm", tmp_path / "1.pgm")
    (face,) = load_faces(tmp_path, OPTIONS).pixels
    assert np.ptp(face[-10:]) <= 1


def test_a_loosely_aligned_set_is_not_full_of_outliers(data):
    assert len(load_faces(data / "orl", PhotoOptions("none")).outliers) < 8


@pytest.mark.parametrize("place", [(-1, -1), (0, 0), (40, 1300)])
def test_one_missing_or_stray_landmark_is_named_and_bends_nothing(folder, place):
    rewrite(folder / "002_03.tem", lambda points: np.vstack([points[:150], place, points[151:]]))
    with pytest.raises(
        InvalidInputError, match=r"^\S*002_03.jpg has a landmark file .* point 150 "
    ):
        load_faces(folder, OPTIONS)
    skipped = load_faces(folder, replace(OPTIONS, skip_unusable=True))
    (folder / "002_03.jpg").unlink()
    assert np.array_equal(skipped.landmarks, load_faces(folder, OPTIONS).landmarks)


def test_mirrored_landmarks_are_given_their_way_out_once(folder):
    rewrite(folder / "002_03.tem", lambda points: points * (-1, 1) + (1350, 0))
    with pytest.raises(InvalidInputError, match="mirrored") as caught:
        load_faces(folder, OPTIONS)
    assert str(caught.value).lower().count("mend or remove") == 1
