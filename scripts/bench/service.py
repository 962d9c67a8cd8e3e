"""The server beside its floors: starting, new models, tokens, connecting, crowds and pictures."""

import hashlib
import itertools
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from eigenloom.client import connect
from eigenloom.server.service.access.certificates import Certificate
from eigenloom.server.space.model_file import load_model
from scripts.bench import crowd
from scripts.bench.batches import random_faces
from scripts.bench.floors import beside_floor, best_s
from scripts.bench.peers.bare_tls import BareTls
from scripts.bench.scales import AUTOASSOCIATOR, SCALES, USUAL
from tests.servers import ServerProcess

_START = """
import hashlib, sys, grpc, google.protobuf.message, numpy{more}
for path in sys.argv[1:]:
    hashlib.sha256(numpy.fromfile(path, "u1"))
"""
_WRITE = """
import argparse, hashlib, json, os, secrets, sys
path, written, removed = sys.argv[1:]
tokens = json.load(open(path))
for number in range(int(removed)):
    os.remove(f"{path}.{number + 1}")
for number in range(int(written)):
    with open(f"{path}.{number}", "w") as file:
        file.write(secrets.token_hex() if number else json.dumps(tokens))
        file.flush()
        os.fsync(file.fileno())
"""


def _python(*arguments):
    subprocess.run([sys.executable, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def _first_answer(paths):
    began = time.perf_counter()
    with ServerProcess(*paths) as process, connect(process.address) as server:
        model = server.model(paths[0].stem)
        model.render(model.average)
        return time.perf_counter() - began


def start_rows(folder):
    cases = {scale: [scale.path] for scale in SCALES}
    for count in (10, 100):
        cases[f"{count} models"] = links = [
            folder / f"{count}-{n}.safetensors" for n in range(count)
        ]
        for link in links:
            link.symlink_to(USUAL.path)
    for case, paths in cases.items():
        script = _START.format(more=", cv2" * ("shape" in str(case)))
        floor = best_s(partial(_python, "-c", script, *paths), 2)
        ours = min(_first_answer(paths) for _ in range(2))
        yield beside_floor("`serve` to the first face", case, ours, "imports, read, SHA-256", floor)


def reload_rows(folder):
    served = folder / "lab.safetensors"

    def put(path):
        (folder / "next").symlink_to(path)
        (folder / "next").replace(served)

    def until_served(path, wanted):
        time.sleep(0.1)
        began = time.perf_counter()
        put(path)
        while server.model().hash != wanted:
            pass
        return time.perf_counter() - began

    hashes = {scale.path: load_model(scale.path).hash for scale in SCALES}
    put(AUTOASSOCIATOR.path)
    with (
        ServerProcess(served, stderr=subprocess.DEVNULL) as process,
        connect(process.address) as server,
    ):
        for scale in SCALES:
            other, times = (AUTOASSOCIATOR if scale is USUAL else USUAL).path, []
            for _ in range(2):
                until_served(other, hashes[other])
                times.append(until_served(scale.path, hashes[scale.path]))
            floor = best_s(lambda path=scale.path: hashlib.sha256(np.fromfile(path, "u1")), 2)
            measure = "A replaced file to its model"
            yield beside_floor(measure, scale, min(times), "read, SHA-256", floor)


def token_rows(folder):
    for size in (30, 300, 3000):
        names, ours, floors = [f"student{n}" for n in range(size)], [], []
        runs = 7 if size < 3000 else 3
        for run in range(runs):
            path = folder / f"tokens-{size}-{run}.json"
            actions = {  # each with how many files it must write, and remove
                "`token add`, a class": (
                    ["add", *names, "--advertise", "faces.example"],
                    size + 1,
                    0,
                ),
                "`token add`, one more": (["add", "late"], 2, 0),
                "`token list`": (["list"], 0, 0),
                "`token revoke`, a class": (["revoke", *names], 1, size),
            }
            for words, *files in actions.values():
                command = "-m", "eigenloom.server", "token", *words, "--tokens", path
                ours.append(best_s(partial(_python, *command), 1))
                floors.append(best_s(partial(_python, "-c", _WRITE, path, *files), 1))
        best = np.reshape([ours, floors], (2, runs, -1)).min(axis=1)
        for measure, seconds, floor in zip(actions, *best, strict=True):
            yield beside_floor(measure, f"{size:,} tokens", seconds, "Python, JSON, files", floor)


def connection_rows(state):
    """Each student connects, opens the model and renders four faces, all in the same moment."""
    model = load_model(USUAL.path)
    weights = random_faces(model, 4)
    options = USUAL.path, "--advertise", "127.0.0.1"
    with (
        ServerProcess(*options, stderr=subprocess.DEVNULL),
        BareTls(USUAL.path, Certificate.own(state)) as bare,
    ):
        invitation = (state / "tokens-invitations" / "first.txt").read_text("utf-8")

        def student():
            with connect(invitation) as server:
                server.model().render(weights)

        def at_once(work, size):
            with ThreadPoolExecutor(size) as pool:
                for job in [pool.submit(work) for _ in range(size)]:
                    job.result()

        ours, floor = best_s(lambda: connect(invitation).close(), 30), best_s(bare.visit, 30)
        yield beside_floor("Connecting by invitation", "loopback", ours, "bare TLS call", floor)
        for size in (30, 300):
            ours = best_s(partial(at_once, student, size), 3)
            floor = best_s(partial(at_once, partial(bare.visit, weights), size), 3)
            measure, case = "A class connects and gets four faces each", f"{size} students"
            yield beside_floor(measure, case, ours, "bare TLS call, BLAS", floor)


def picture_rows():
    """On one core, as the server makes them. No two pictures share a texture or a shape."""
    for scale in SCALES:
        model = load_model(scale.path, mapped=False)
        space = model.space
        for measure, count in {"One picture": 1, "A picture in a batch": None}.items():
            count = count or min(256, (128 << 20) // space.size)
            parts = iter(random_faces(model, 5 * count).reshape(5, count, -1))
            repeat = 5 if count == 1 else 2
            ours = best_s(lambda space=space, parts=parts: space.render(next(parts)), repeat)
            floor = best_s(_product_and_remap(model, count), repeat)
            name = "BLAS, cv2.remap" if space.groups else "BLAS"
            yield beside_floor(measure, scale, ours / count, name, floor / count)


def _product_and_remap(model, count):
    space = model.space
    eigenvectors = space.arrays()["eigenvectors"]
    weights = np.ascontiguousarray(random_faces(model, count)[:, -len(eigenvectors) :])
    textures = np.ones((count, space.size), np.float32)
    places = np.indices(space.shape[:2], np.float32)[::-1].transpose(1, 2, 0).copy() + 0.3

    def make():
        np.matmul(weights, eigenvectors, out=textures)
        for texture in textures if space.groups else ():
            cv2.remap(texture.reshape(space.shape), places, None, cv2.INTER_CUBIC)

    return make


def rows():
    with tempfile.TemporaryDirectory() as name, patch.dict(os.environ, EIGENLOOM_STATE=name):
        parts = start_rows, reload_rows, token_rows, connection_rows
        yield from itertools.chain.from_iterable(part(Path(name)) for part in parts)
    with threadpool_limits(1):
        yield from picture_rows()
    yield from crowd.growth_rows(USUAL.path)
