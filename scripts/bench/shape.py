"""The shape-and-texture model: how true its faces are, and how quickly it warps and trains."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import transform
from threadpoolctl import threadpool_limits

from eigenloom.server.photos.alignment.template import find_landmarks
from eigenloom.server.photos.face_set import SHAPE_OPTIONS, load_faces
from eigenloom.server.photos.framing import HEAD_CROP, HEAD_SIZE, inner_face
from eigenloom.server.projection import project_photograph
from eigenloom.server.space.model_file import load_model
from eigenloom.server.space.warp import resample
from eigenloom.server.training import TrainingOptions, train
from scripts.bench.rows import Row
from tests.face_sets import DATA

SETS = {"neutral_front": "London, .tem", "smiling_front": "London smiling, found"}


def best_seconds(work, turns):
    """Return the least processor time, which other programs on the machine disturb least."""
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=turns))


def training(folder, path, case):
    def decode():
        for photograph in folder.glob("*.jpg"):
            with Image.open(photograph) as image:
                image.load()

    command = [sys.executable, "-m", "eigenloom.server", "train", folder, "--method", "shape"]
    started, used = time.perf_counter(), os.times()
    subprocess.run([*command, "-o", path], check=True, capture_output=True)
    seconds = time.perf_counter() - started
    processor = sum(os.times()[2:4]) - sum(used[2:4])
    decoding = best_seconds(decode, 2)
    yield Row("Shape: folder to model", case, seconds, "s")
    yield Row("Shape: the same, in JPEG decodings", case, seconds / decoding, "times", at_most=10)
    yield Row("Shape: its processor time, likewise", case, processor / decoding, "times")


def inner_decibels(model, weights, pixels):
    left, top, right, bottom = (np.tile(HEAD_SIZE, 2) * inner_face(HEAD_SIZE, HEAD_CROP)).round()
    inner = np.s_[:, int(top) : int(bottom), int(left) : int(right)]
    errors = model.space.render(weights)[0][inner] - pixels[inner].astype(np.float32)
    return 10 * np.log10(255**2 / np.square(errors).mean(axis=(1, 2, 3)))


def fidelity(model, faces, case):
    decibels = inner_decibels(model, model.profiles, faces.pixels)
    yield Row("Shape: learned inner faces, mean", case, decibels.mean(), "dB", at_least=40)
    yield Row("Shape: learned inner faces, worst", case, decibels.min(), "dB")


def morphs(model, faces, case):
    """Find landmarks afresh in each pair of photographs and in their halfway morph."""
    errors = []
    for first in range(0, len(faces.names), 4):
        pair = slice(first, first + 2)
        morph = model.space.render(model.profiles[pair].mean(axis=0)[None])[0][0]
        midway = np.mean([find_landmarks(face).points for face in faces.pixels[pair]], axis=0)
        offsets = np.linalg.norm(find_landmarks(morph).points - midway, axis=1)
        errors.append(100 * offsets.mean() / np.linalg.norm(midway[0] - midway[1]))
    yield Row("Shape: morph's landmarks from midway, mean", case, np.mean(errors), "%", at_most=2)
    yield Row("Shape: morph's landmarks from midway, worst", case, max(errors), "%")


def placing(faces, folder, case):
    """Project learned and novel photographs without their .tem files, and compare with those."""
    model = train(faces, TrainingOptions("shape", learn=70))
    figures = []
    for index, name in enumerate(faces.names):
        found, given = (
            project_photograph(model, (folder / f"{name}.jpg").read_bytes()),
            faces.landmarks[index],
        )
        weights = model.space.project_each([found.unwarped()])
        offsets = np.linalg.norm(found.landmarks - given, axis=1)
        figures.append(
            [
                100 * offsets.mean() / np.linalg.norm(given[0] - given[1]),
                100 * (np.linalg.norm(model.profiles - weights, axis=1).argmin() == index),
                inner_decibels(model, weights, found.pixels[None])[0],
                inner_decibels(model, model.profiles[[index]], faces.pixels[[index]])[0],
            ]
        )
    for kind, chosen in (("learned", model.learned), ("novel", ~model.learned)):
        error, nearest, without, with_file = np.array(figures)[chosen].mean(axis=0)
        measure = f"Shape: {kind} faces without their files"
        yield Row(f"{measure}, landmark error", case, error, "%")
        yield Row(f"{measure}, nearest to their own profiles", case, nearest, "%")
        yield Row(
            f"{measure}, inner faces",
            case,
            without,
            "dB",
            "with files",
            with_file,
            more_is_better=True,
        )


def warping(model, case):
    """Each side makes its map from the same vertices and resamples the same float32 texture."""
    space, weights = model.space, model.profiles[0]
    triangulation, texture = space.triangulation, space.texture(weights).copy()
    offsets = space.shapes.change(weights[space.warping])
    vertices = triangulation.vertices(offsets)

    def theirs(order):
        mapping = transform.PiecewiseAffineTransform.from_estimate(vertices, triangulation.rest)
        return transform.warp(texture, mapping, order=order)

    ours = 1000 * best_seconds(lambda: resample(texture, triangulation.map_to(offsets)), 100)
    for order, name in ((3, "scikit-image, cubic"), (1, "scikit-image, linear")):
        peer = 1000 * best_seconds(lambda order=order: theirs(order), 2)
        yield Row("Shape: one cubic warp", case, ours, "ms", name, peer, at_least=100)

    random = np.random.default_rng(0)
    for name, moved in {**space.groups, "shape and texture": range(space.rank)}.items():
        face = weights.copy()

        def picture(moved=moved, face=face):
            face[moved] = random.normal(0, model.deviations[moved])
            space.render(face[None])

        yield Row(f"Shape: one picture, new {name}", case, 1000 * best_seconds(picture, 20), "ms")


def rows():
    for name, case in SETS.items():
        folder = DATA / "london" / name
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            path = Path(scratch) / "shape.safetensors"
            yield from training(folder, path, case)
            model, faces = load_model(path), load_faces(folder, SHAPE_OPTIONS)
            yield from fidelity(model, faces, case)
            yield from morphs(model, faces, case)
            if not faces.preparation.template.is_found:
                yield from placing(faces, folder, case)
            with threadpool_limits(1):
                yield from warping(model, case)
