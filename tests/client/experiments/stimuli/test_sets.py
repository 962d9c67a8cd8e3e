import csv
import itertools
import json
import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageSequence

from eigenloom.client import InvalidInputError, ModelMismatchError
from eigenloom.client.commands import main
from eigenloom.client.experiments import stimuli
from eigenloom.client.experiments.stimuli import Animation, Finish, verify_set, write_set
from tests.pictures import assert_same_picture, true_picture

AWKWARD = ["../../up", "=1+1", "[print(1)]", "001_03", "</script>", "Zoë", "zoË", "CON"]


def rows(folder):
    with (folder / "conditions.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pictures(folder):
    return [np.array(Image.open(folder / row["image_file"])) for row in rows(folder)]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def edit_manifest(folder, change):
    facts = json.loads((folder / "manifest.json").read_text())
    change(facts)
    (folder / "manifest.json").write_text(json.dumps(facts, indent=2))


@pytest.fixture(scope="module")
def original(model, tmp_path_factory):
    folder, finish = tmp_path_factory.mktemp("set"), Finish(mask="oval", luminance=120, contrast=20)
    write_set(model, stimuli.continuum(model, 1, 12, 6), folder, finish, animation=Animation())
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "set", copy_function=shutil.copyfile)


@pytest.fixture(scope="module")
def awkward(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("awkward") / "in" / "set"
    write_set(model, stimuli.table(model, model.profiles(range(1, 9)), AWKWARD), folder)
    return folder


@pytest.mark.parametrize("name", ["orl", "paper", "colour"])
def test_each_png_is_the_exact_picture_of_the_manifests_weights(server, models, name, tmp_path):
    model = server.model(name)
    design = stimuli.random_faces(model, 3, seed=5, spread=3)
    write_set(model, design, tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert (manifest["model_hash"], manifest["seed"]) == (models[name].hash, 5)
    made = zip(manifest["stimuli"], design.stimuli(), pictures(tmp_path), strict=True)
    for entry, stimulus, picture in made:
        assert np.array_equal(np.float32(entry["weights"]), np.float32(stimulus.weights))
        assert_same_picture(picture, true_picture(models[name], entry["weights"]))
        assert entry["clipped"] == pytest.approx(np.isin(picture, [0, 255]).mean(), abs=0.01)
    assert not verify_set(server, tmp_path).differences
    assert verify_set(server, tmp_path / "manifest.json") == verify_set(server, tmp_path)


def test_a_large_set_keeps_its_order(model, models, tmp_path):
    write_set(model, stimuli.table(model, models["orl"].profiles), tmp_path)
    assert_same_picture(np.array(pictures(tmp_path)), true_picture(models["orl"], model.profiles()))


def test_matching_gives_every_face_the_sets_own_means(model, tmp_path):
    design = stimuli.table(model, model.profiles([1, 50, 90]))
    write_set(model, design, tmp_path, Finish(mask="oval"), match=True)
    inside = np.asarray(Image.open(tmp_path / "mask.png")) == 255
    before = model.render(model.profiles([1, 50, 90]))[:, inside]
    for row, picture in zip(rows(tmp_path), pictures(tmp_path), strict=True):
        measured = picture[inside].mean(), picture[inside].std()
        assert measured == pytest.approx((before.mean(), before.std(axis=1).mean()), abs=0.5)
        recorded = float(row["mean_luminance"]), float(row["rms_contrast"])
        assert measured == pytest.approx(recorded, abs=0.001)


def test_the_animation_goes_there_and_back(original):
    with Image.open(original / "animation.gif") as animation:
        frames = [np.asarray(frame.convert("L")) for frame in ImageSequence.Iterator(animation)]
    assert np.array_equal(frames, np.array(pictures(original))[[0, 1, 2, 3, 4, 5, 4, 3, 2, 1]])


@pytest.mark.parametrize(("name", "steps"), [("colour", 2), ("colour", 4), ("orl", 3)])
def test_an_animated_png_is_exact_and_endless_at_its_pace(server, tmp_path, name, steps):
    model, playing = server.model(name), Animation("png", fps=4)
    write_set(model, stimuli.continuum(model, 1, 12, steps), tmp_path, animation=playing)
    with Image.open(tmp_path / "animation.png") as animation:
        assert (animation.info["loop"], animation.info["duration"]) == (0, 250)
        frames = [np.array(frame) for frame in ImageSequence.Iterator(animation)]
    stills = pictures(tmp_path)
    assert np.array_equal(frames, stills + stills[::-1][1:-1])


def test_headings_are_identifiers_whatever_the_labels(model, tmp_path):
    write_set(model, stimuli.averages(model, "2 söng"), tmp_path)
    first = rows(tmp_path)[0]
    assert all(heading.isidentifier() and heading.isascii() for heading in first)
    assert first["label_2_s_ng"] == "0.0"


def test_names_stay_text_and_their_files_stay_in_the_folder(awkward):
    assert len(list(awkward.glob("images/*.png"))) == len(AWKWARD)
    assert len(list(awkward.parents[1].rglob("*.png"))) == len(AWKWARD) + 1
    assert rows(awkward)[5]["image_file"] == "images/6-Zoe.png"
    names = [row["stimulus_name"] for row in rows(awkward)]
    assert names == ["../../up", "'=1+1", "'[print(1)]", "'001_03", *AWKWARD[4:]]
    assert "</script>" not in (awkward / "timeline.js").read_text()


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_timeline_preloads_and_shows_every_stimulus(awkward):
    script = (awkward / "timeline.js").read_text() + (
        'var jsPsychPreload = "preload", jsPsychImageKeyboardResponse = "image";'
        'const made = eigenloomTimeline({ timelineVariable: String }, { folder: "set" });'
        "console.log(JSON.stringify(made));"
    )
    output = subprocess.run(["node"], input=script.encode(), capture_output=True, check=True)
    preload, trials = json.loads(output.stdout)
    assert all((awkward.parent / path).is_file() for path in preload["images"])
    assert [each["stimulus"] for each in trials["timeline_variables"]] == preload["images"]
    assert [each["row"]["stimulus_name"] for each in trials["timeline_variables"]] == AWKWARD


def test_a_set_is_replaced_only_when_asked_and_other_files_stay(model, folder):
    for name in ("experiment.psyexp", "images/cross.jpg"):
        (folder / name).write_text("mine")
    before, design = contents(folder), stimuli.random_faces(model, 2)
    with pytest.raises(InvalidInputError, match="already holds a set"):
        write_set(model, design, folder)
    assert contents(folder) == before
    write_set(model, design, folder, overwrite=True)
    names = {path.name for path in folder.glob("images/*")}
    assert names == {"1-random.png", "2-random.png", "cross.jpg"}
    assert (folder / "experiment.psyexp").exists()
    assert not (folder / "animation.gif").exists()


def test_someone_elses_conditions_file_is_never_replaced(model, tmp_path):
    (tmp_path / "conditions.csv").write_text("mine")
    with pytest.raises(InvalidInputError, match="in the way"):
        write_set(model, stimuli.random_faces(model, 1), tmp_path, overwrite=True)
    assert contents(tmp_path) == {tmp_path / "conditions.csv": b"mine"}


def test_someone_elses_picture_with_a_new_stimulus_s_name_is_never_replaced(model, folder):
    (folder / "images/2-random.png").write_text("mine")
    before = contents(folder)
    with pytest.raises(InvalidInputError, match=r"2-random.png is in the way"):
        write_set(model, stimuli.random_faces(model, 2), folder, overwrite=True)
    assert contents(folder) == before


def test_a_failure_names_its_stimulus_and_changes_nothing(model, folder):
    before, design = contents(folder.parent), stimuli.continuum(model, 1, 2)
    for target in (folder, folder.parent / "new"):
        with pytest.raises(InvalidInputError, match=r"Stimulus 1 .*past black or white"):
            write_set(model, design, target, Finish(luminance=250, contrast=60), overwrite=True)
    assert contents(folder.parent) == before


def test_verify_names_each_file_that_differs_and_no_other(model, folder):
    files, images = [row["image_file"] for row in rows(folder)], pictures(folder)
    images[0][50, 40:45] += 1  # within the tolerance
    images[1][50, 20:50] += 1
    images[2][50, 40] += 3
    for file, image in zip(files[:3], images, strict=False):
        Image.fromarray(image).convert("RGB").save(folder / file)
    (folder / files[3]).rename(folder / "images/extra.png")
    (folder / files[4]).write_bytes((folder / files[4]).read_bytes()[:500])
    Image.fromarray(images[5][1:]).save(folder / files[5])
    (folder / "conditions.csv").write_text("image_file\n")
    script = folder / "timeline.js"
    script.write_bytes(script.read_bytes().replace(b"\n", b"\r\n"))  # as Git does on Windows
    assert verify_set(model, folder).differences == {
        files[1]: "differs in 0.291% of its values, by up to 1 of 255",
        files[2]: "differs in 0.0097% of its values, by up to 3 of 255",
        files[3]: "is missing",
        files[4]: "cannot be read as a PNG",
        files[5]: "is 92 x 111, not 92 x 112",
        "conditions.csv": "has changed since the set was made",
        "images/extra.png": "is not in the manifest",
    }


def test_verify_makes_the_pictures_from_the_weights(model, folder):
    edit_manifest(folder, lambda facts: facts["stimuli"][2]["weights"].reverse())
    assert list(verify_set(model, folder).differences) == [rows(folder)[2]["image_file"]]


def test_verify_checks_the_luminance_that_the_manifest_claims(model, folder):
    edit_manifest(folder, lambda facts: facts["finish"].update(luminance=125))
    assert len(verify_set(model, folder).differences) == 6


def test_verify_finds_a_renamed_model_and_refuses_another(server, original):
    assert not verify_set(server, original).differences
    with pytest.raises(ModelMismatchError, match="'paper' is another"):
        verify_set(server.model("paper"), original)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda facts: facts.update(version=2), "later Eigenloom"),
        (lambda facts: facts.pop("finish"), "it has no 'finish'"),
        (lambda facts: facts["stimuli"][0].update(file="../mine.png"), "not a file of a set"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(model, folder, change, message):
    edit_manifest(folder, change)
    with pytest.raises(InvalidInputError, match=message):
        verify_set(model, folder)
    with pytest.raises(InvalidInputError, match=message):
        write_set(model, stimuli.random_faces(model, 1), folder, overwrite=True)


@pytest.mark.parametrize(
    ("line", "column", "cells"),
    [
        ("axis half --low late --high early --sd -1 1", "sd", ["-1.0", "1.0"]),
        ("averages half", "label_half", ["early", "late"]),
    ],
)
def test_the_command_makes_sets_from_labels(labelled_address, tmp_path, line, column, cells):
    assert main(["stimuli", *line.split(), "--server", labelled_address, "-o", str(tmp_path)]) == 0
    assert [row[column] for row in rows(tmp_path)] == cells


def test_a_design_may_yield_one_array_again_and_again(model, tmp_path):
    def walk():
        weights = np.zeros(model.rank)
        for number in 1, 2, 3:
            weights[:] = model.profile(number)
            yield stimuli.Stimulus("face", weights)

    write_set(model, stimuli.Design("walk", model.hash, 3, walk), tmp_path)
    written = [np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("images/*"))]
    assert np.abs(np.stack(written) - model.render(model.profiles([1, 2, 3])).astype(int)).max() < 2


@pytest.mark.parametrize("moves", [1, 3])
def test_an_interruption_just_after_a_move_loses_nothing(model, folder, monkeypatch, moves):
    before, rename, counter = contents(folder), os.rename, itertools.count(1)

    def interrupted(source, target):
        rename(source, target)
        if next(counter) == moves:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_set(model, stimuli.random_faces(model, 2), folder, overwrite=True)
    assert contents(folder) == before
