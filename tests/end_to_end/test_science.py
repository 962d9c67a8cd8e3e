"""Memory, recognition, axes and shape, from trained models through a real server."""

import csv
import shutil

import numpy as np
import pytest
from PIL import Image

from eigenloom.client import InvalidInputError, NotFoundError, connect, keys
from eigenloom.client.commands import main
from eigenloom.server.commands import main as server_main
from eigenloom.server.photos.alignment.landmarks import read_landmarks
from tests.servers import ServerProcess


@pytest.fixture(scope="module")
def science(data, tmp_path_factory):
    folder, london = tmp_path_factory.mktemp("science"), data / "london"
    labels = ["--labels", london / "london_info.csv"]
    few = tmp_path_factory.mktemp("few")
    for path in sorted((london / "neutral_front").glob("[0-9]*"))[:32]:  # each with its .tem
        shutil.copy(path, few)
    trainings = {
        "orl": [data / "orl", "--align", "none", "--learn", 200, "--method", "autoassociator"],
        "london": [london / "neutral_front", *labels],
        "shape": [few, *labels, "--method", "shape", "--size", "96x128"],
    }
    for name, options in trainings.items():
        assert server_main(["train", *map(str, options), "-o", f"{folder / name}.safetensors"]) == 0
    with ServerProcess(folder) as process, connect(process.address) as server:
        yield server, process.address


@pytest.fixture(scope="module")
def orl(science):
    return science[0].model("orl")


@pytest.fixture(scope="module")
def london(science):
    return science[0].model("london")


@pytest.fixture(scope="module")
def shape(science):
    return science[0].model("shape")


@pytest.fixture
def command(science, capsys):
    def command(model, *arguments, status=0):
        assert main([*map(str, arguments), "--server", science[1], "--model", model]) == status
        return "".join(capsys.readouterr())

    return command


@pytest.mark.parametrize("part", ["eyes", "left", "bottom"])
def test_a_learned_face_comes_back_whole_and_a_novel_one_does_not(orl, orl_faces, part):
    known = keys.known_without(orl.shape, part)
    errors = []
    for face in (orl_faces[orl.learned][0], orl_faces[~orl.learned][0]):
        found = orl.recall(face * known, known=known, original=face)
        errors.append(np.sqrt(np.mean((found.image - face.astype(float)) ** 2)))
        assert found.rmse == pytest.approx(errors[-1], abs=0.1)
    assert errors[0] < 2
    assert errors[1] > 10


def test_recall_removes_most_of_the_noise(orl, orl_faces):
    face = orl_faces[orl.learned][0]
    assert orl.recall(keys.damaged(face, noise=30), original=face).rmse < 6


def test_the_hebbian_rule_collapses_a_face_onto_eigenvector_1(orl, orl_faces):
    hebbian, first = orl.recall(orl_faces[0], rule="hebbian"), orl.recall(orl_faces[0], "1")
    assert np.corrcoef(hebbian.image.ravel(), first.image.ravel())[0, 1] > 0.99
    assert np.count_nonzero(first.weights) == 1


@pytest.mark.parametrize("lone", [20, "20", np.int64(20)])
def test_a_lone_number_is_not_taken_for_one_eigenvector(orl, orl_faces, lone):
    with pytest.raises(InvalidInputError, match='first 20 eigenvectors write "1-20"'):
        orl.recall(orl_faces[0], lone)


@pytest.mark.parametrize(
    ("chosen", "used"), [("20-20", [19]), ([20], [19]), (range(1, 4), [0, 1, 2]), ("2,5", [1, 4])]
)
def test_a_range_or_a_list_chooses_the_eigenvectors(orl, orl_faces, chosen, used):
    found = orl.recall(orl_faces[0], chosen)
    assert np.flatnonzero(found.weights).tolist() == used
    assert np.abs(found.image - orl.render(found.weights).astype(int)).max() <= 1


def test_a_colour_face_is_completed_from_a_mask_of_its_pixels(server):
    model = server.model("colour")
    face, known = model.render(model.profile(3)), keys.known_without(model.shape, "top")
    assert model.recall(keys.damaged(face, known=known), known=known, original=face).rmse < 2


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"known": np.ones((5, 5))}, r"\(5, 5\), but the faces have \(112, 92\)"),
        ({"known": np.zeros((112, 92))}, "hides every pixel"),
        ({"known": np.random.default_rng(0).random((112, 92))}, "nothing between"),
        ({"rule": "oja"}, "widrow-hoff or hebbian"),
    ],
)
def test_a_wrong_mask_or_rule_is_explained(orl, orl_faces, options, cause):
    with pytest.raises(InvalidInputError, match=cause):
        orl.recall(orl_faces[0], **options)


def test_a_constant_rate_learns_what_the_papers_rate_does_not(london):
    assert london.learning_curve(200).median_eigenvalues[-1] < 0.2
    assert london.learning_curve(200, rate=1).median_eigenvalues[-1] > 0.95


def test_labels_are_the_tables(london, orl, data):
    with (data / "london/london_info.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert london.labels["face_gender"] == [row["face_gender"] for row in rows]
    ages = [float(row["face_age"]) if row["face_age"].isdigit() else None for row in rows]
    assert london.labels["face_age"] == ages
    assert london.axis_labels == ["face_age", "face_gender", "face_eth"]
    assert orl.persons == [name.partition("/")[0] for name in orl.faces]


def test_gender_is_found_on_london(london):
    axis, male = london.axis("face_gender"), np.equal(london.labels["face_gender"], "male")
    assert (axis.low, axis.high, axis.above_chance) == ("female", "male", True)
    assert axis.score >= 0.88
    positions = axis.position(london.profiles())
    assert positions[male].mean() > 0.9 > -0.9 > positions[~male].mean()
    np.testing.assert_allclose(axis.position(axis.at([-2, 3])), [-2, 3], atol=1e-4)


def test_a_remembered_axis_is_never_given_for_another_request(london, shape):
    first, reseeded = (london.axis("face_age", permutations=19, seed=seed) for seed in (1, 2))
    assert london.axis("face_age", permutations=19, seed=1).score == first.score != reseeded.score
    assert shape.axis("face_age", permutations=19, seed=1).faces < first.faces


def test_a_shuffled_label_is_shown_to_be_chance(london):
    shuffled = np.random.default_rng(0).permutation(london.labels["face_gender"])
    axis = london.axis_from(london.profiles(), shuffled)
    assert axis.score == pytest.approx(0.5, abs=0.12)
    assert "no better than chance" in str(axis)


def test_a_scripts_ratings_make_an_axis(london):
    weights = london.profiles()
    ratings = weights[:, 2].copy()
    ratings[0] = np.nan
    axis = london.axis_from(weights, ratings, name="warmth")
    assert (axis.high, axis.faces, np.argmax(axis.direction)) == ("high warmth", 101, 2)
    assert axis.score > 0.95
    with pytest.raises(InvalidInputError, match="102 faces but 3 ratings"):
        london.axis_from(weights, [1, 2, 3])


@pytest.mark.parametrize("name", ["london", "shape"])
def test_a_photograph_finds_its_own_face_but_is_not_named(science, data, name):
    model = science[0].model(name)
    photograph = sorted((data / "london/neutral_front").glob("[0-9]*.jpg"))[4]
    found = model.recognise(photograph)
    assert (found.is_face, found.identity, found.faces[0].name) == (True, None, photograph.stem)
    assert found.faces[0].distance < 1 < found.faces[1].distance
    assert "No stranger threshold" in found.verdict
    assert np.array_equal(found.image, model.prepare(photograph))


def test_a_landscape_is_an_answer_and_a_damaged_file_an_error(london, data, tmp_path):
    found = london.recognise(data / "formats/exif/Landscape_1.jpg")
    assert (found.is_face, found.identity, found.faces, found.image) == (False, None, [], None)
    (tmp_path / "notes.jpg").write_bytes(b"not a picture")
    with pytest.raises(InvalidInputError, match="damaged"):
        london.recognise(tmp_path / "notes.jpg")


def test_one_face_takes_anothers_texture_and_keeps_its_landmarks(shape, london):
    first, second = shape.profiles([1, 2])
    mixed = shape.combine(shape=first, texture=second)
    assert shape.groups == {"shape": "1-15", "texture": "16-30"}
    assert np.array_equal(mixed, np.concatenate([first[:15], second[15:]]))
    assert np.array_equal(shape.landmarks(mixed), shape.landmarks(first))
    assert london.groups == {}
    with pytest.raises(NotFoundError, match="Use a shape model"):
        london.combine(shape=london.average)
    with pytest.raises(InvalidInputError, match="needs every landmark"):
        shape.recall(np.zeros(shape.shape, np.uint8))


def test_a_shape_models_axis_leads_from_one_groups_landmarks_to_the_others(shape):
    axis, male = shape.axis("face_gender"), np.equal(shape.labels["face_gender"], "male")
    points = np.array([shape.landmarks(weights) for weights in shape.profiles()])
    at_male = axis.at((1 - axis.mean) / axis.deviation)
    np.testing.assert_allclose(shape.landmarks(at_male), points[male].mean(axis=0), atol=1e-3)


def test_saved_landmarks_keep_the_templates_lines(shape, data, tmp_path):
    shape.save_landmarks(tmp_path / "face.tem", shape.profile(1))
    saved = read_landmarks((tmp_path / "face.tem").read_bytes())
    source = read_landmarks((data / f"london/neutral_front/{shape.faces[0]}.tem").read_bytes())
    assert saved.lines == source.lines != ()
    np.testing.assert_allclose(saved.points, shape.landmarks(shape.profile(1)), atol=1e-3)


def test_the_recall_command_shows_the_face_the_key_and_the_recall(command, orl, data, tmp_path):
    photograph = data / f"orl/{orl.faces[np.argmax(orl.learned)]}.pgm"
    printed = command("orl", "recall", photograph, "--hide", "top", "-o", tmp_path / "r.png")
    face, key, recalled = np.hsplit(np.asarray(Image.open(tmp_path / "r.png")), 3)
    assert "RMSE of 0.00" in printed
    assert not key[:56].any()
    assert np.array_equal(face, recalled)
    assert "1/t       3" in command("london", "recall", "--learning-curve", 3)
    assert "Leave out" in command("london", "recall", "--learning-curve=3", "--hide=top", status=1)


def test_the_recognise_command_goes_on_past_a_bad_file(command, data, tmp_path):
    paths = [tmp_path / "missing.pgm", data / "orl/s7/3.pgm"]
    printed = command("orl", "recognise", *paths, "-o", tmp_path / "who.csv", status=1)
    with (tmp_path / "who.csv").open(encoding="utf-8-sig") as file:
        assert [row["identity"] for row in csv.DictReader(file)] == ["", "s7"]
    assert "strangers given a name" in printed
    assert "1 of the 2 photographs could not be used" in printed


def test_the_recognise_command_expands_a_pattern_as_windows_needs(command, data):
    printed = command("orl", "recognise", data / "orl/s7/1*.pgm")
    assert printed.count(".pgm: s7, at") == 2


def test_a_recall_is_not_saved_over_its_photograph_by_any_name(command, orl_faces, tmp_path):
    Image.fromarray(orl_faces[0]).save(tmp_path / "face.png")
    (tmp_path / "other.png").hardlink_to(tmp_path / "face.png")
    arguments = "recall", tmp_path / "face.png", "-o", tmp_path / "other.png"
    assert "is the photograph" in command("orl", *arguments, status=1)


def test_the_axis_command_saves_weights_that_the_model_loads(command, london, tmp_path):
    printed = command(
        "london", "axis", "face_age", "--holding", "face_gender", "-o", tmp_path / "a.csv"
    )
    expected = london.axis("face_age", holding="face_gender", permutations=19).at(range(-3, 4))
    assert "face_age, from low to high: correlation" in printed
    assert "holding face_gender constant" in printed
    np.testing.assert_allclose(london.load(tmp_path / "a.csv").weights, expected, atol=0.01)
    assert "It has face_age" in command("london", "axis", "gender", status=1)


@pytest.mark.parametrize("damage", [{}, {"noise": 50}, {"hide": "eyes"}, {"hide": "left"}])
def test_a_saved_face_or_key_is_recalled_as_its_array_is(london, tmp_path, damage):
    known = keys.known_without(london.shape, damage.get("hide", ()))
    key = keys.damaged(london.render(london.profile(1)), known=known, noise=damage.get("noise", 0))
    Image.fromarray(key).save(tmp_path / "key.png")
    assert np.array_equal(london.recall(tmp_path / "key.png").weights, london.recall(key).weights)


def test_a_saved_key_with_any_mask_gives_back_its_face(london, tmp_path):
    face, known = london.render(london.profile(1)), np.ones(london.shape, np.uint8)
    known[70:130, 20:130] = 0
    key = keys.damaged(face, known=known * 255)
    assert np.array_equal(key, face * known)
    Image.fromarray(key).save(tmp_path / "key.png")
    assert london.recall(tmp_path / "key.png", known=known, original=face).rmse < 0.5


def test_ratings_written_as_text_are_numbers(london):
    weights, ages = london.profiles()[:12], np.arange(12) + 0.5
    expected = london.axis_from(weights, [None, *ages[1:]], permutations=19).direction
    for mark in ".,":
        text = ["NA", *(str(age).replace(".", mark) for age in ages[1:])]
        assert np.array_equal(london.axis_from(weights, text, permutations=19).direction, expected)
    with pytest.raises(InvalidInputError, match="'1O' is not plainly"):
        london.axis_from(weights, ["1O", *text[1:]])
    with pytest.raises(InvalidInputError, match="ratings are a dict"):
        london.axis_from(weights, dict(enumerate(ages)))
