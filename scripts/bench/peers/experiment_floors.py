"""What any way of making stimuli, running trials and analysing them must do, in plain NumPy."""

import io
import itertools
import json
import tempfile
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from safetensors.numpy import load_file

from scripts.bench.floors import best_s, deflated


class Floors:
    """Each method returns seconds. `face` is one of the model's pictures."""

    def __init__(self, path, face, rank, warps):
        self.face, self.warps = face, warps
        self.eigenvectors = max(load_file(path).values(), key=np.size)
        self.weights = np.random.default_rng(0).standard_normal(rank, np.float32)
        self._one_face_s = cache(self._timed_face_s)

    def synthesis(self, count, together=64):
        """The product, `together` faces at a time, its rounding, and a shape model's remap."""
        return count * self._one_face_s(min(count, together))

    def _timed_face_s(self, together):
        rows = np.ones((together, len(self.eigenvectors)), np.float32)

        def make():
            values = rows @ self.eigenvectors
            return values.clip(0, 255, out=values).astype(np.uint8)

        seconds = best_s(make, 2) / together
        if self.warps:
            down, across = np.indices(self.face.shape[:2], np.float32) + np.float32(0.3)
            seconds += best_s(lambda: cv2.remap(self.face, across, down, cv2.INTER_CUBIC))
        # BLAS can be quicker with a few rows one by one than together.
        return seconds if together == 1 else min(seconds, self._one_face_s(1))

    def text(self, count):
        """Weights written as decimals."""
        form = "%.9g," * len(self.weights)
        return count * best_s(lambda: form % tuple(self.weights.tolist()))

    def matching(self, count):
        """One pass: the mean and SD, a gain and an offset, a mask, and rounding."""
        mask = np.full(self.face.shape, 0.5, np.float32)

        def match():
            values = self.face.astype(np.float32)
            values -= values.mean()
            values *= 30 / values.std()
            values *= mask
            values += 128
            return values.clip(0, 255, out=values).astype(np.uint8)

        return count * best_s(match)

    def looking(self, count):
        """A linear observer's dot product with each picture."""
        field = np.ones(self.face.size, np.float32)
        return count * best_s(lambda: self.face.ravel() @ field)

    def resizing(self, count, size):
        picture = Image.fromarray(self.face)
        return count * best_s(lambda: picture.resize(size, Image.Resampling.LANCZOS))


def writing_s(files):
    """The quickest deflate of each PNG's pixels, and a file for each. It samples a large set."""
    sample = [np.asarray(Image.open(path)) for path in files[:: max(1, len(files) // 16)]]
    names = itertools.count()
    with tempfile.TemporaryDirectory() as folder:

        def write():
            for pixels in sample:
                Path(folder, str(next(names))).write_bytes(deflated(pixels))

        return best_s(write, 3) * len(files) / len(sample)


def decoding_s(files):
    sample = files[:: max(1, len(files) // 16)]
    seconds = best_s(lambda: [Image.open(path).load() for path in sample], 3)
    return seconds * len(files) / len(sample)


def gif_s(files):
    """Pillow's mapping of the frames to one palette, and its coding of them there and back."""
    pictures = [Image.open(path).copy() for path in files]
    palette = pictures[0].quantize()

    def animate():
        frames = [
            each.quantize(palette=palette) if each.mode == "RGB" else each for each in pictures
        ]
        first, *rest = frames + frames[-2:0:-1]
        first.save(io.BytesIO(), "GIF", save_all=True, append_images=rest)

    return best_s(animate, 1)


def parsing_s(files):
    """json.loads of each line. It samples many files, which are alike."""
    sample = files[:5]
    lines = [line for path in sample for line in path.read_bytes().splitlines()]
    return best_s(lambda: list(map(json.loads, lines)), 3) * len(files) / len(sample)


def chance_s(trials, eigenvectors):
    """The sums of 1,999 sets of random answers to one run's trials."""
    answers, noise = np.ones((1999, trials), np.float32), np.ones((trials, eigenvectors), "f")
    return best_s(lambda: answers @ noise)
