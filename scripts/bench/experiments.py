"""`stimuli`, `verify`, `run` and `analyse`, and a trial's preparation, each beside its floor.

Commands are called in this process, against a real server. The start of a program is timed apart.
"""

import io
import json
import math
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import redirect_stdout
from functools import cached_property
from pathlib import Path

import grpc
import numpy as np
from grpc_health.v1 import health_pb2, health_pb2_grpc

from eigenloom.client import connect
from eigenloom.client.commands import main
from eigenloom.client.experiments.stimuli import Finish
from eigenloom.client.experiments.studies.pictures import Studio
from eigenloom.client.experiments.studies.records import read_record, record_paths
from eigenloom.client.experiments.studies.screen.layout import lay_out
from eigenloom.client.experiments.studies.screen.pages import surface_of
from scripts.bench.floors import beside_floor, best_s
from scripts.bench.participants import write_records
from scripts.bench.peers import experiment_floors as floors
from scripts.bench.scales import (
    MANY_EIGENVECTORS,
    MANY_FACES,
    MANY_PIXELS,
    SCALES,
    SHAPE,
    SHAPE_MANY_FACES,
    SHAPE_MANY_PIXELS,
    USUAL,
)
from tests.servers import ServerProcess

_STIMULI = {MANY_PIXELS: 100, SHAPE: 40, SHAPE_MANY_FACES: 20, SHAPE_MANY_PIXELS: 6}
_TRIALS = {
    MANY_EIGENVECTORS: 100,
    MANY_PIXELS: 60,
    SHAPE: 40,
    SHAPE_MANY_FACES: 8,
    SHAPE_MANY_PIXELS: 4,
}
_FINISHED = "--mask oval --match"
_MAKING = "product + deflate + weights as text"
_STUDIES = {
    "reverse_correlation": "trials = {trials}",
    "ratings": "random_faces = {trials}",
    "staircases": 'morph = [1, 12]\nlabels = ["A", "B"]\ntrials = {trials}',
    "composite": "rounds = {trials}\ntarget = 12",
}


class Bench:
    """One served model, and a folder to work in."""

    def __init__(self, scale, server, address, folder):
        self.scale, self.address, self.folder = scale, address, folder
        self.model, self.random = server.model(), np.random.default_rng(0)
        face = self.model.render(self.model.profile(1))
        self.floors = floors.Floors(scale.path, face, self.model.rank, scale.method == "shape")

    @cached_property
    def round_trip_s(self):
        with grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)]) as channel:
            check = health_pb2_grpc.HealthStub(channel).Check
            times = [best_s(lambda: check(health_pb2.HealthCheckRequest()), 1) for _ in range(200)]
        return np.median(times)

    def command_s(self, line, path, repeat=2, fresh=True):
        """Time a command whose last argument is `path`."""
        times = []
        for _ in range(repeat):
            if fresh:
                shutil.rmtree(path, ignore_errors=True)
            began = time.perf_counter()
            with redirect_stdout(io.StringIO()):
                assert not main([*line.split(), str(path), "--server", self.address]), line
            times.append(time.perf_counter() - began)
        return min(times)

    def set_row(self, measure, line, repeat=2):
        out = self.folder / "set"
        seconds = self.command_s(f"stimuli {line} -o", out, repeat)
        files, name = sorted(out.glob("images/*")), _MAKING
        floor = self.floors.synthesis(len(files)) + self.floors.text(len(files))
        floor += floors.writing_s(files) + floors.writing_s([out / "contact_sheet.png"])
        if _FINISHED in line:
            floor, name = floor + self.floors.matching(len(files)), f"{name} + one NumPy pass"
        if (out / "animation.gif").exists():
            floor, name = floor + floors.gif_s(files), f"{name} + Pillow's GIF coder"
        if (out / "animation.png").exists():
            floor += floors.writing_s(files + files[-2:0:-1])
        case = f"{self.scale}, {len(files):,} stimuli"
        return beside_floor(measure, case, seconds, name, floor)

    def verify_row(self, measure, repeat):
        out = self.folder / "set"
        seconds = self.command_s("verify", out, repeat, fresh=False)
        files, manifest = sorted(out.glob("images/*")), (out / "manifest.json").read_bytes()
        floor = self.floors.synthesis(len(files)) + floors.decoding_s(files)
        floor += best_s(lambda: json.loads(manifest), 2)
        name = "product + decoding + json.loads"
        if (out / "mask.png").exists():
            floor, name = floor + self.floors.matching(len(files)), f"{name} + one NumPy pass"
        return beside_floor(measure, f"{self.scale}, {len(files):,} stimuli", seconds, name, floor)

    def run_row(self, procedure, trials, repeat=2):
        study, out = self.folder / "study.toml", self.folder / procedure
        design = _STUDIES[procedure].format(trials=trials)
        study.write_text(f'procedure = "{procedure}"\n[design]\n{design}', "ascii")
        seconds = self.command_s(f"run {study} --simulate --participant p1 -o", out, repeat)
        shown = {"reverse_correlation": 2, "composite": 9}.get(procedure, 1)
        # Before trial 1, an observer is shown faces from which it forms its template.
        learned = {"reverse_correlation": 2 * min(self.model.rank, 100), "staircases": 21}
        learned["ratings"] = min(trials, 100)
        floor = self.floors.synthesis(learned.get(procedure, 1)) + self.floors.text(shown * trials)
        floor += self.floors.looking(shown * trials)
        name = "product + the observer's dot product + weights as text"
        if procedure in ("staircases", "composite"):
            floor += self.floors.synthesis(shown * trials, shown) + trials * self.round_trip_s
            name += " + a round trip a trial"
        else:
            floor += self.floors.synthesis(shown * trials)
        case = f"{self.scale}, {trials:,} trials"
        return beside_floor(f"run --simulate: {procedure}", case, seconds, name, floor)

    def analyse_row(self, procedure, participants, repeat=2):
        """Analyse the last run's study. Each repeat has new answers, which no cache has seen."""
        source = read_record(self.folder / procedure / "p1-run1.jsonl")
        folder, out, trials = self.folder / "records", self.folder / "analysis", len(source.entries)
        seconds = math.inf
        for _ in range(repeat):
            shutil.rmtree(folder, ignore_errors=True)
            write_records(self.model, source, participants, folder, self.random)
            seconds = min(seconds, self.command_s(f"analyse {folder} -o", out, 1))
        faces = sorted(out.glob("faces/*"))
        floor = floors.parsing_s(record_paths(folder)) + self.floors.synthesis(len(faces))
        for files in (faces, sorted(out.glob("runs/*")), sorted(out.glob("*.png"))):
            floor += floors.writing_s(files) if files else 0
        name = "json.loads + product + deflate"
        if procedure == "reverse_correlation":
            floor += participants * floors.chance_s(trials, min(self.model.rank, 100))
            name += " + random answers' sums"
        if procedure == "composite":  # each round's guess is scored by its picture
            floor += self.floors.synthesis(participants * trials)
        case = f"{self.scale}, {participants} participants of {trials:,} trials"
        return beside_floor(f"analyse: {procedure}", case, seconds, name, floor)

    def preparation_row(self, shown):
        """From a trial's weights to masked and matched surfaces, on a screen of 1920 x 1080."""
        size = lay_out((1920, 1080), self.model.shape[1::-1], shown, 0, exact=False).faces[0][2:]
        finish = Finish(mask="oval", luminance=128, contrast=25, size=size)
        studio, random = Studio(self.model, finish), np.random.default_rng(0)

        def prepare():
            weights = np.array([self.model.random(random) for _ in range(shown)])
            return list(map(surface_of, studio.shown(weights).pictures))

        seconds = best_s(prepare, 3)
        floor = self.floors.synthesis(shown, shown) + self.floors.resizing(shown, size)
        floor += self.floors.matching(shown) * np.prod(size) / np.prod(self.model.shape[:2])
        name = "round trip + product + Lanczos + one NumPy pass"
        measure = f"A trial of {shown} faces, ready to show"
        return beside_floor(measure, self.scale, seconds, name, floor + self.round_trip_s)

    def program_row(self):
        def whole_s(*arguments):
            command = [sys.executable, *map(str, arguments)]
            return best_s(lambda: subprocess.run(command, check=True, capture_output=True), 3)

        line = f"stimuli axis face_gender {_FINISHED} --overwrite --server {self.address} -o"
        seconds = whole_s("-m", "eigenloom.client", *line.split(), self.folder / "small")
        floor = whole_s("-c", "import grpc, numpy, google.protobuf.message, PIL.Image")
        measure = "The whole program: 7 masked and matched steps of an axis"
        return beside_floor(measure, self.scale, seconds, "Python with its imports", floor)


def kinds(bench):
    if bench.scale == SHAPE:
        yield bench.set_row("stimuli mix", "mix --shape 1 2 3 4 5 6 --texture 1 2 3 4 5 6")
    else:
        faces = " ".join(map(str, range(1, 71)))
        np.savetxt(table := bench.folder / "rows.csv", bench.model.profiles(), delimiter=",")
        for line in (
            "continuum 1 12 --steps 500",
            f"caricature {faces}",
            f"axis face_gender --faces {faces}",
            "eigenvector 1-70",
            "averages person",
            f"ranges {faces} --eigenvectors 1-5 1-10 1-20 1-50 21-50 51-100",
            f"table {table}",
        ):
            yield bench.set_row(f"stimuli {line.split()[0]}", line)


def sets(bench):
    scale = bench.scale
    for count in (500, 5000) if scale == USUAL else [_STIMULI.get(scale, 500)]:
        repeat = 2 if scale == USUAL and count == 500 else 1
        yield bench.set_row("stimuli random", f"random --count {count}", repeat=repeat)
        yield bench.verify_row("verify", repeat)
        line = f"random --count {count} --spread 0.5 {_FINISHED}"
        yield bench.set_row("stimuli, masked and matched", line, repeat=repeat)
        yield bench.verify_row("verify, masked and matched", repeat)
    if scale in (USUAL, SHAPE):
        for kind in ("gif", "png"):
            line = f"continuum 1 12 --steps {210 if scale == USUAL else 11} --animation {kind}"
            yield bench.set_row(f"stimuli, with an animated {kind}", line, repeat=1)
        yield from kinds(bench)
    if scale == MANY_FACES:
        yield bench.set_row("stimuli averages", "averages person")


def studies(bench):
    scale = bench.scale
    trials = _TRIALS.get(scale, 300)
    for procedure in _STUDIES:
        if scale in (SHAPE_MANY_FACES, SHAPE_MANY_PIXELS) and procedure == "reverse_correlation":
            continue  # making its observer takes 100 faces or more, which is too long here
        length = max(2, trials // 15) if procedure == "composite" else trials
        # A shape model's server remembers its newest textures, so a second run would be too quick.
        yield bench.run_row(procedure, length, repeat=1 if scale.method == "shape" else 3)
        if scale in (USUAL, MANY_EIGENVECTORS, SHAPE):
            yield bench.analyse_row(procedure, 10 if scale == USUAL else 5)
        if scale == USUAL:
            yield bench.analyse_row(procedure, 100, repeat=1)
            yield bench.run_row(procedure, 100 if procedure == "composite" else 3000, repeat=1)
            yield bench.analyse_row(procedure, 2, repeat=1)
    yield from map(bench.preparation_row, (2, 9))


def rows(scales=SCALES, parts=(sets, studies)):
    for scale in scales:
        with (
            tempfile.TemporaryDirectory() as folder,
            ServerProcess(scale.path) as process,
            connect(process.address) as server,
        ):
            bench = Bench(scale, server, process.address, Path(folder))
            for part in parts:
                yield from part(bench)
            if scale == USUAL:
                yield bench.program_row()
