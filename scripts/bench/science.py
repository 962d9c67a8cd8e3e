"""The recogniser's rates, recall from damaged keys and trait axes, on real faces."""

from dataclasses import replace

import numpy as np
from PIL import Image

from eigenloom.client import keys
from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables
from eigenloom.server.space.fitting.fit import fit_model
from eigenloom.server.space.science.axes import fit_axis
from eigenloom.server.space.science.calibration import calibrate
from eigenloom.server.space.science.learning import learning_curve, lesson
from eigenloom.server.space.science.recall import recall
from eigenloom.server.space.science.recognition import recognise
from scripts.bench.rows import Row
from tests.face_sets import DATA

SPLITS = 5


def recognition(name, folder, shots):
    """Learn half the photographs of three quarters of the persons. Test all the others."""
    faces = load_faces(folder, PhotoOptions(align="none")).pixels
    persons, shares = np.arange(len(faces)) // shots, {}
    count = len(faces) // shots
    for seed in range(SPLITS):
        random = np.random.default_rng(seed)
        known = (random.permutation(count) < count * 3 // 4)[persons]
        order = random.permuted(np.tile(np.arange(shots), (count, 1)), axis=1).ravel()
        learned = known & (order < 5)
        model = fit_model(faces[learned], [""] * learned.sum())
        model = replace(model, persons=tuple(map(str, persons[learned])))
        model = replace(model, thresholds=calibrate(model, faces[learned]))
        said = [found.identity for found in recognise(model, faces[known & ~learned])]
        novel = list(zip(said, map(str, persons[known & ~learned]), strict=True))
        strangers = recognise(model, faces[~known])
        outcomes = {
            "novel faces named rightly": [said == truth for said, truth in novel],
            "novel faces named wrongly": [said not in (None, truth) for said, truth in novel],
            "strangers given a name": [found.identity is not None for found in strangers],
            "strangers taken for faces": [found.is_face for found in strangers],
        }
        for kind, pictures in _non_faces(faces.shape[1:], random).items():
            judged = recognise(model, np.stack(pictures))
            outcomes[f"{kind} taken for faces"] = [found.is_face for found in judged]
        for what, values in outcomes.items():
            hits, tested = model.thresholds["rates"].get(what, (np.nan, 1))
            shares.setdefault(what, []).append((np.mean(values), hits / tested))
    for what, pairs in shares.items():
        measured, foretold = 100 * np.mean(pairs, axis=0)
        case = name if np.isnan(foretold) else f"{name} (training said {foretold:.0f}%)"
        yield Row(what.capitalize(), case, measured, "%")


def _non_faces(shape, random):
    height, width = shape
    names = ("Landscape_1.jpg", "Portrait_1.jpg")
    scenes = [Image.open(DATA / "formats/exif" / name).convert("L") for name in names]
    crops = []
    for scene in scenes * 30:
        size = random.uniform(1, 800 / height) * np.array([width, height])
        corner = random.random(2) * (scene.size - size)
        crops.append(np.asarray(scene.resize((width, height), box=(*corner, *corner + size))))
    blanks = [np.full(shape, level, np.uint8) for level in range(0, 256, 32)]
    noise = random.integers(0, 256, (8, *shape), np.uint8)
    y, x = np.indices(shape) / np.reshape(shape, (2, 1, 1))
    ramps = [(255 * ramp).astype(np.uint8) for ramp in (x, y, 1 - x, 1 - y)]
    return {"crops of scenery": crops, "blanks, ramps and noise": [*blanks, *ramps, *noise]}


def memory(faces):
    model = fit_model(faces.pixels, faces.names, method="autoassociator", learn=68)
    shape = model.space.shape
    damage = {
        "whole": (None, 0),
        "eyes hidden": (keys.known_without(shape, "eyes"), 0),
        "left half hidden": (keys.known_without(shape, "left"), 0),
        "noise of SD 30": (None, 30),
    }
    for what, (known, noise) in damage.items():
        damaged = [
            keys.damaged(f, known=known, noise=noise, seed=n) for n, f in enumerate(faces.pixels)
        ]
        errors = recall(
            model.space, model.eigenvalues, np.stack(damaged), known=known, originals=faces.pixels
        ).rmse
        bar = None if noise else 2
        yield Row(
            f"Recall error, {what}", "learned", errors[model.learned].mean(), "levels", at_most=bar
        )
        yield Row(f"Recall error, {what}", "novel", errors[~model.learned].mean(), "levels")


def learning_and_axes(faces):
    model = fit_model(faces.pixels, faces.names)
    for rate in (None, 1):
        curve = learning_curve(lesson(model), 2000, rate)
        case = f"London, rate {rate or '1/t'}"
        yield Row("Median eigenvalue after 2,000 passes", case, curve.median_eigenvalues[-1], "")
    tables = read_label_tables([DATA / "london/london_info.csv"])
    for name, values in label_faces(faces.names, tables).labels.items():
        found = fit_axis(model.profiles, values, name=name).prediction
        case = f"London (shuffled {found.baseline:.2f}, p {found.p_value:.3f})"
        bar = 0.88 if name == "face_gender" else None
        yield Row(f"Axis of {name}, {found.measure}", case, found.score, "", at_least=bar)


def rows():
    yield from recognition("ORL", DATA / "orl", 10)
    yield from recognition("Yale cropped", DATA / "yale/Cropped", 11)
    london = load_faces(DATA / "london/neutral_front", PhotoOptions())
    yield from memory(london)
    yield from learning_and_axes(london)
