import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from eigenloom.errors import EigenloomError, InvalidInputError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import pictures, residual, spectrum
from eigenloom.wire.addresses import Address
from eigenloom.wire.frames import Reference, Slope
from eigenloom.wire.weights import pack_changes, unpack_changes

shapes = st.tuples(st.integers(1, 70), st.integers(1, 70)).flatmap(
    lambda size: st.sampled_from([size, (*size, 3)])
)
generators = st.integers(0, 999).map(np.random.default_rng)


@given(shapes, generators, st.sampled_from([1, 9, 300, 32768]), st.booleans(), st.booleans())
def test_a_residual_is_lossless(shape, random, spread, by_rows, by_green):
    values = random.integers(-spread, spread, shape).astype(np.int16)
    packed = residual.encode(values, by_rows=by_rows, by_green=by_green)
    assert np.array_equal(residual.decode(packed, shape), values)


@given(shapes, generators, st.sampled_from([0, 1, 3, 50, 5000]), st.booleans())
def test_a_spectrum_meets_its_error(shape, random, spread, smooth):
    picture = random.normal(0, spread, shape).astype(np.float32)
    if smooth:
        picture = np.cumsum(picture, axis=0) / 8
    decoded = spectrum.decode(spectrum.encode(picture, 2.0), shape)
    assert np.sqrt(np.mean((decoded - picture) ** 2)) <= 2.2 + spread / 1000


@pytest.mark.parametrize("shape", [(37, 21), (20, 35, 3)])
def test_a_spectrum_decodes_as_whole_number_arithmetic_would(shape):
    """The protocol's definition, in integers, which no machine rounds differently."""
    picture = np.random.default_rng(0).normal(0, 900, shape).astype(np.float32)
    packed = spectrum.encode(picture, 2.0)
    block, channels = spectrum.BLOCK, picture[0, 0].size
    down, across = -(-shape[0] // block), -(-shape[1] // block)

    def cosines(n):
        basis = np.cos(np.pi * np.arange(n)[:, None] * (np.arange(n) + 0.5) / n) * np.sqrt(2 / n)
        basis[0] /= np.sqrt(2)
        return basis

    bands = sorted(np.ndindex(block, block, channels), key=lambda b: (b[2], b[0] + b[1], b[0]))
    scan = np.zeros(len(bands) * down * across, np.int64)
    gaps = spectrum.integers.unpack_counts(packed.gaps, len(scan))
    scan[np.cumsum(gaps + 1) - 1] = spectrum.integers.unpack_signed(packed.values, len(scan))
    coefficients = np.zeros((block, block, channels, down, across), np.int64)
    coefficients[tuple(np.transpose(bands))] = scan.reshape(-1, down, across)
    columns = np.rint(4096 * cosines(block)).astype(np.int64)
    rows = np.rint(4096 * np.einsum("vx,kc->vkxc", cosines(block), cosines(channels))).astype(int)
    sums = np.einsum("uvkda,uy,vkxc->dyaxc", coefficients, columns, rows, optimize=True)
    sums = sums.reshape(down * block, across * block, channels)[: shape[0], : shape[1]]
    expected = (sums / 4096**2).astype(np.float32).reshape(shape) * np.float32(packed.step)
    assert np.array_equal(spectrum.decode(packed, shape), expected)


def test_a_frame_that_would_inflate_beyond_its_picture_is_refused():
    bomb = zstandard.compress(bytes(50_000_000))
    for frame in (
        pb.Frame(residual=pb.Residual(nibbles=bomb)),
        pb.Frame(correction=pb.Spectrum(gaps=pb.Integers(planes=[bomb]))),
    ):
        with pytest.raises(EigenloomError, match="inflate"):
            Reference.blank((112, 92)).after(frame)
    large = pictures.encode(np.zeros((999, 999), np.uint8), pb.ENCODING_JPEG)
    with pytest.raises(EigenloomError, match="damaged"):
        pictures.decode(large, pb.ENCODING_JPEG, (112, 92))


@given(generators, st.integers(1, 300), st.floats(0, 1))
def test_changed_weights_arrive_and_never_cost_more_than_all_of_them(random, rank, share):
    old, other = random.normal(size=(2, rank)).astype(np.float32)
    new = np.where(random.random(rank) < share, other, old)
    changes = pack_changes(old, new)
    assert np.array_equal(unpack_changes(old, changes), new)
    assert changes.ByteSize() <= min(4 * rank + 4, 6 * np.count_nonzero(old != new) + 6)


@pytest.mark.parametrize(
    ("text", "full", "loopback"),
    [
        ("", "127.0.0.1:50051", True),
        (":7", "127.0.0.1:7", True),
        ("LOCALHOST", "localhost:50051", True),
        (" [::1]:80 ", "[::1]:80", True),
        ("faces.example:443", "faces.example:443", False),
    ],
)
def test_an_address_may_leave_out_either_part(text, full, loopback):
    assert (str(Address.parse(text)), Address.parse(text).is_loopback) == (full, loopback)


@pytest.mark.parametrize("text", ["host:port", "host:99999", "http://host:1", "[::1"])
def test_a_bad_address_is_refused(text):
    with pytest.raises(InvalidInputError, match="HOST:PORT"):
        Address.parse(text)


@pytest.mark.parametrize(("grain", "smoothed"), [(0, True), (9, False)])
def test_hues_are_smoothed_only_where_that_saves_bytes(grain, smoothed):
    random, (y, x) = np.random.default_rng(0), np.mgrid[:64, :50]
    picture = np.stack([x * 0.37 + y * 0.61, x * 0.83, y * 0.29], -1)
    picture += random.normal(0, 5, (64, 50, 1)) + random.normal(0, grain, picture.shape)
    change = random.normal(0, 2, (64, 50, 1)).repeat(3, -1).astype(np.float32)
    slope = Slope(spectrum.encode(change, 0.2), change.shape)
    held = Reference(np.rint(picture).astype(np.int16), slope, 1.0)
    target = np.rint(picture + change + 0.4).astype(np.int16)
    frame = held.exact_frame(target, 1.0)
    assert frame.smooth_hues == smoothed
    assert np.array_equal(held.after(frame).levels, target)
    plain = residual.encode(target - held.blend(1.0), by_green=True)
    assert frame.residual.ByteSize() <= plain.ByteSize()
