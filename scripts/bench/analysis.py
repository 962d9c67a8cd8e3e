"""Recall, recognition, axes, calibration, `evaluate` and `report`, each beside its floor.

Everything has one BLAS thread, as a server's calls do.
"""

import io
import itertools
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from threadpoolctl import threadpool_limits

from eigenloom.client import connect, keys
from eigenloom.formats.tables import write_table
from eigenloom.server.space.model_file import load_model
from eigenloom.server.space.science.calibration import calibrate
from scripts.bench.floors import beside_floor, best_s
from scripts.bench.peers import analysis_floors as algebra
from scripts.bench.peers.bare_service import BareService
from scripts.bench.scales import MANY_FACES, MANY_PIXELS, SCALES, SHAPE, USUAL
from tests.face_sets import DATA
from tests.servers import ServerProcess

_LONDON = DATA / "london"
_PHOTOGRAPH = _LONDON / "neutral_front/001_03.jpg"
_CALIBRATED = (USUAL, MANY_FACES, MANY_PIXELS, SHAPE)
_QUICK = 30  # repeats of a call that takes milliseconds, and of its floor, as of a bare call
_SETS = (
    replace(USUAL, name="100 faces", count=100),
    replace(USUAL, name="1,000 faces", count=1000),
    replace(MANY_PIXELS, name="100 faces, 10x pixels", count=100),
)


def rows():
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        yield from _served_rows(Path(folder))
        yield from _calibration_rows()
        yield from _evaluation_rows(Path(folder))


def _run_s(folder, program, *arguments, repeat=1):
    variables = {**os.environ, "OPENBLAS_NUM_THREADS": "1"}
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    quiet = {"env": variables, "cwd": folder, "capture_output": True, "check": True}
    return best_s(lambda: subprocess.run(command, **quiet), repeat)


def _decoding_s(paths):
    return best_s(lambda: [Image.open(path).load() for path in paths], 1 if paths[1:] else 3)


def _warp_s(shape):
    face, places = np.zeros(shape, np.uint8), np.indices(shape[:2], np.float32)[::-1] + 0.3
    return best_s(lambda: cv2.remap(face, *places, cv2.INTER_CUBIC), 3)


# Through a server.


def _served_rows(folder):
    run_s = partial(_run_s, folder)
    start_s = run_s("python", "-c", "import grpc, numpy", repeat=4)
    run_s("eigenloom", "--help")
    with BareService() as bare:
        for scale in SCALES:
            with ServerProcess(scale.path) as process, connect(process.address) as server:
                model, stored = server.model(), load_model(scale.path)
                calls = [
                    *_recognition(model, stored, bare),
                    *_axes(server, bare),
                    *(() if model.groups else _memory(model, stored, bare)),
                ]
                floors = {measure: floor_s for measure, _, _, floor_s in calls}
                for measure, *timed in calls:
                    yield beside_floor(measure, scale, *timed)
                at = "--server", process.address
                for measure, call, arguments in _commands(model):
                    seconds = run_s("eigenloom", *arguments, *at, repeat=2)
                    floor = "importing gRPC and NumPy, and the call's floor"
                    yield beside_floor(measure, scale, seconds, floor, start_s + floors[call])


def _commands(model):
    arguments = "axis", "face_gender", "-o", "axis.csv"
    yield "`eigenloom axis`, asked before", "`axis`, asked before", arguments
    yield "`eigenloom recognise`", "`recognise`, a photograph", ("recognise", _PHOTOGRAPH)
    if not model.groups:
        arguments = "recall", _PHOTOGRAPH, "--hide", "eyes", "-o", "recall.png"
        yield "`eigenloom recall`", "`recall`, a mask used before", arguments


def _there_and_back_s(stored):
    """Projecting a face, and making its picture again."""
    eigenvectors = stored.space.arrays()["eigenvectors"]
    face = np.ones(eigenvectors.shape[1], np.float32)
    return best_s(lambda: eigenvectors @ face @ eigenvectors, _QUICK)


def _recognition(model, stored, bare):
    size, profiles = stored.space.size, stored.profiles
    products_s = _there_and_back_s(stored) + best_s(lambda: profiles @ profiles[0], _QUICK)
    warp_s = _warp_s(model.shape) if model.groups else 0
    if not model.groups:
        picture = model.render(model.average)
        seconds = best_s(lambda: model.recognise(picture), _QUICK)
        floor_s = bare.trip_s(size, size) + products_s
        yield "`recognise`, an aligned face", seconds, "a bare call and two products", floor_s
    read_s = bare.trip_s(_PHOTOGRAPH.stat().st_size, size) + _decoding_s([_PHOTOGRAPH])
    seconds = best_s(lambda: model.recognise(_PHOTOGRAPH), 3)
    floor = "a bare call, decoding, any warp and two products"
    yield "`recognise`, a photograph", seconds, floor, read_s + warp_s + products_s


def _memory(model, stored, bare):
    size, face = stored.space.size, model.render(model.profile(1))
    products_s, floor = _there_and_back_s(stored), "a bare call and two products"
    yield (
        "`recall`",
        best_s(lambda: model.recall(face), _QUICK),
        floor,
        bare.trip_s(size, size) + products_s,
    )
    known = keys.known_without(model.shape, "eyes")
    masks = (np.roll(known, rows, axis=0) for rows in itertools.count())
    masked_s = bare.trip_s(2 * size, size) + products_s
    seconds = best_s(lambda: model.recall(face, known=next(masks)), 3)
    solving_s = algebra.mask_s(model.rank, int(known.sum()))
    yield (
        "`recall`, a new mask",
        seconds,
        "the same, and the normal equations",
        masked_s + solving_s,
    )
    seconds = best_s(lambda: model.recall(face, known=known), _QUICK)
    yield "`recall`, a mask used before", seconds, floor, masked_s
    curve = model.learning_curve(200)
    floor_s = algebra.curve_s(curve.faces, 200, len(curve.passes)) + products_s / 2
    seconds = best_s(lambda: model.learning_curve(200), 2)
    yield "`learning_curve`, 200 passes", seconds, "a triangular solve a pass", floor_s


def _axes(server, bare):
    model, seeds = server.model(), itertools.count()
    count, repeat = len(model.faces), 3 if model.rank <= 100 else 1
    floor, floor_s = "a decomposition a fold, and the products", algebra.axis_s(count, model.rank)
    yield (
        "`axis`",
        best_s(lambda: model.axis("face_gender", seed=next(seeds)), repeat),
        floor,
        floor_s,
    )
    seconds = best_s(lambda: model.axis("face_gender"), 20)
    yield "`axis`, asked before", seconds, "a bare call", bare.trip_s(0, 8 * model.rank)
    weights, ages = model.profiles(), model.labels["face_age"]
    seconds = best_s(lambda: model.axis_from(weights, ages, seed=next(seeds)), repeat)
    yield "`axis_from`", seconds, floor, floor_s + bare.trip_s(weights.nbytes)
    fresh = iter([server.model() for _ in range(5)])
    columns = [model.persons, *model.labels.values()]
    text = "\n".join(str(cell) for column in columns for cell in column).encode()
    floor_s = bare.trip_s(0, len(text)) + best_s(lambda: text.decode().split("\n"))
    yield (
        "`labels`",
        best_s(lambda: next(fresh).labels),
        "a bare call, and a list of values",
        floor_s,
    )


# Without one.


def _calibrate(model, faces):
    points = faces.landmarks
    unwarped = None if points is None else list(map(model.space.unwarped, faces.pixels, points))
    calibrate(model, faces.pixels, unwarped)


def _calibration_rows():
    for scale in _CALIBRATED:
        faces, model = scale.faces()[0], load_model(scale.path)
        seconds = best_s(partial(_calibrate, model, faces), 2)
        floor_s = algebra.calibration_s(scale.count, model.space.size)
        if faces.landmarks is not None:
            floor_s += scale.count * _warp_s(model.space.shape)
        floor = "any warps, a Gram matrix and its refits"
        yield beside_floor("Calibration", scale, seconds, floor, floor_s)


def _evaluation_rows(folder):
    run_s = partial(_run_s, folder)
    start = "python", "-c", "import numpy, cv2, PIL.Image"
    charts_s = run_s("python", "-c", "import numpy, cv2, jinja2, matplotlib.figure", repeat=3)
    charts_s += 8 * best_s(_bare_chart, 3)
    london = [_LONDON / "neutral_front", "--labels", _LONDON / "london_info.csv"]
    report = "eigenloom-server", "report", "-o", "report.html"
    floor = "imports, decoding, eight bare charts and the algebra"
    floor_s = charts_s + _decoding_s(sorted(london[0].glob("[0-9]*.jpg")))
    floor_s += algebra.report_s(102, 151 * 225, 3)
    yield beside_floor("`report`", "London", run_s(*report, *london, repeat=2), floor, floor_s)

    for scale in _SETS:
        photos, count, size = _written(scale, folder), scale.count, int(np.prod(scale.size))
        read_s = _decoding_s(sorted(photos.rglob("*.pgm")))
        given, repeat = (photos, "--align", "none"), 5 if count <= 100 else 2
        floor_s = charts_s + read_s + algebra.report_s(count, size, 2)
        seconds = run_s(*report, *given, "--labels", photos.with_suffix(".csv"))
        yield beside_floor("`report`", scale, seconds, floor, floor_s)
        whole_s = algebra.refit_s(count, count)
        for options, algebra_s in {
            "": 10 * algebra.refit_s(count // 2, count),
            " --leave-one-out": whole_s,
            " --leave-one-out --components 40": whole_s
            + algebra.product_s(count, count, 40 * count),
        }.items():
            evaluate = "eigenloom-server", "evaluate", *given, *options.split()
            # In turns, as the machine's speed wanders.
            seconds, start_s = np.min([(run_s(*evaluate), run_s(*start)) for _ in range(repeat)], 0)
            floor_s = start_s + read_s + algebra.gram_s(count, size, np.float32) + algebra_s
            floor_name = "imports, decoding, the Gram matrix and the fits"
            yield beside_floor(f"`evaluate{options}`", scale, seconds, floor_name, floor_s)
    yield _shape_row(run_s, run_s(*start, repeat=3))


def _shape_row(run_s, start_s):
    """Two folds, in each of which half the faces are learned and half rebuilt."""
    photos, size = _LONDON / "neutral_front", 384 * 512 * 3
    seconds = run_s("eigenloom-server", "evaluate", photos, "--method", "shape", "--folds", 2)
    fold_s = 153 * _warp_s((512, 384, 3)) + algebra.gram_s(51, size, np.float32)
    fold_s += 3 * algebra.product_s(51, 51, size, np.float32)
    floor_s = start_s + _decoding_s(sorted(photos.glob("[0-9]*.jpg"))) + 2 * fold_s
    floor = "imports, decoding, the warps and the products"
    return beside_floor("`evaluate --method shape --folds 2`", "London", seconds, floor, floor_s)


def _written(scale, folder):
    """Write a scale's faces as photographs in a new folder, with their labels beside it."""
    (faces, labelling), photos = scale.faces(), Path(tempfile.mkdtemp(dir=folder))
    for name, pixels in zip(faces.names, faces.pixels, strict=True):
        (photos / name).parent.mkdir(exist_ok=True)
        Image.fromarray(pixels).save(photos / f"{name}.pgm")
    table = list(zip(faces.names, *labelling.labels.values(), strict=True))
    write_table(photos.with_suffix(".csv"), ["face", *labelling.labels], table)
    return photos


def _bare_chart():
    figure = Figure()
    figure.subplots().plot(range(10))
    figure.savefig(io.BytesIO(), format="svg")
