"""The video peer: x264 while the face moves, and a PNG at rest. Only its payload is counted."""

import io
from fractions import Fraction

import av
import numpy as np
from PIL import Image

from scripts.bench.cases import pictures


def video_bytes(model, gestures):
    """Return the mean bytes of a drag, and of the PNG after it. The first key frame is free."""
    height, width = model.space.shape[:2]
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height = width + width % 2, height + height % 2
    encoder.pix_fmt, encoder.time_base, encoder.framerate = "yuv420p", Fraction(1, 60), 60
    encoder.options = {"preset": "veryfast", "tune": "zerolatency", "crf": "23", "g": "100000"}
    encoder.thread_count = 1  # threads would cut each frame into slices, which costs bytes
    numbers = iter(range(10**9))

    def encode(picture):
        margins = [(0, height % 2), (0, width % 2), (0, 0)][: picture.ndim]
        kind = "rgb24" if picture.ndim == 3 else "gray"
        frame = av.VideoFrame.from_ndarray(np.pad(picture, margins, "edge"), kind)
        frame = frame.reformat(format="yuv420p")
        frame.pts = next(numbers)
        return sum(packet.size for packet in encoder.encode(frame))

    encode(pictures(model, gestures[0].before)[0])
    sizes = []
    for gesture in gestures:
        frames, png = pictures(model, gesture.weights), io.BytesIO()
        Image.fromarray(frames[-1]).save(png, "PNG")
        sizes.append((sum(map(encode, frames)), png.tell()))
    return np.mean(sizes, axis=0)
