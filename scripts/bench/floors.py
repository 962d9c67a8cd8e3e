"""Timing a job beside its floor: the work that any way of doing the job must do."""

import timeit
import zlib

from scripts.bench.rows import Row

MOST_TIMES_THE_FLOOR = 3


def best_s(call, repeat=5):
    """The least wall time of a few calls."""
    return min(timeit.repeat(call, number=1, repeat=repeat))


def deflated(picture):
    """The least that a PNG's compression takes: Huffman codes alone, with no filter."""
    packer = zlib.compressobj(1, memLevel=9, strategy=zlib.Z_HUFFMAN_ONLY)
    return packer.compress(picture.tobytes()) + packer.flush()


def beside_floor(measure, case, seconds, floor_name, floor_seconds):
    """A row whose `floor_name` says what the floor is made of."""
    ours, floor = 1000 * seconds, 1000 * floor_seconds
    return Row(
        measure, case, ours, "ms", floor_name, floor, at_most=MOST_TIMES_THE_FLOOR, floor=True
    )
