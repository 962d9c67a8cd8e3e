import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from eigenloom.server.photos.files.decoding import UnusableError, picture_of
from eigenloom.server.photos.framing import Framing
from tests.server.photos.scenes import difference, saved

STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def decoded(content, colour=True):
    return np.asarray(picture_of(content, colour=colour).image)


def stored_turned(image, orientation, kind, **options):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(image.transpose(STORED_AS[orientation]), kind, exif=exif, **options)


@pytest.mark.parametrize(
    ("kind", "mode", "options", "tolerance"),
    [
        ("TIFF", "RGB", {"compression": "tiff_lzw"}, 0),
        ("TIFF", "CMYK", {}, 0),
        ("BMP", "RGB", {}, 0),
        ("WEBP", "RGB", {"lossless": True, "method": 0}, 0),
        ("PNG", "RGBA", {}, 0),
        ("JPEG", "RGB", {"quality": 95, "progressive": True}, 2),
        ("JPEG", "CMYK", {"quality": 95}, 2),
        ("GIF", "RGB", {}, 2.5),
    ],
)
def test_each_format_gives_the_pixels_that_were_saved(portrait, kind, mode, options, tolerance):
    assert (
        difference(decoded(saved(portrait.convert(mode), kind, **options)), portrait) <= tolerance
    )


def test_heic_gives_the_pixels_that_were_saved(portrait):
    small, buffer = portrait.resize((96, 128)), io.BytesIO()
    pillow_heif.from_pillow(small).save(buffer, quality=90)
    assert difference(decoded(buffer.getvalue()), small) < 2.5


def test_a_heics_thumbnail_never_stands_in_for_it(portrait):
    buffer = io.BytesIO()
    heic = pillow_heif.from_pillow(portrait.resize((192, 256)))
    heic.info["thumbnails"] = [96]
    heic.save(buffer)
    picture = picture_of(buffer.getvalue(), colour=True, reduction=8)
    assert picture.image.size == picture.size == (192, 256)


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "JPEG"])
@pytest.mark.parametrize("orientation", STORED_AS)
def test_every_exif_orientation_comes_out_upright(portrait, kind, orientation):
    assert difference(decoded(stored_turned(portrait, orientation, kind)), portrait) < 3


@pytest.mark.parametrize("orientation", STORED_AS)
def test_a_reduced_jpeg_of_odd_size_keeps_its_positions(portrait, orientation):
    content = stored_turned(portrait.crop((0, 0, 297, 377)), orientation, "JPEG", quality=95)
    reduced = picture_of(content, colour=False, reduction=4)
    framing = Framing(150 + 190j, 6, (40, 50))
    assert (reduced.reduction, reduced.size) == (4, (297, 377))
    assert difference(framing.cut(reduced), framing.cut(picture_of(content, colour=False))) < 1.5


@pytest.mark.parametrize("kind", ["PNG", "TIFF"])
def test_sixteen_bit_grey_is_scaled_and_not_clipped(portrait, kind):
    grey = np.asarray(portrait.convert("L"))
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    assert np.array_equal(decoded(saved(deep, kind), colour=False), grey)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_fourteen_bits_in_a_file_of_sixteen_are_refused_but_a_dark_photograph_is_not(
    portrait, suffix, mode
):
    values = np.asarray(portrait.convert(mode), np.uint16)
    for usable in (values * 128, (values // 4).astype(np.uint8)):
        decoded(cv2.imencode(suffix, usable)[1].tobytes())
    with pytest.raises(UnusableError, match="12 or 14 bits"):
        decoded(cv2.imencode(suffix, values * 64)[1].tobytes())


@given(st.integers(1, 65535))
def test_a_pgm_runs_from_black_to_white_whatever_its_maxval(maxval):
    values = np.linspace(0, maxval, 16).round()
    content = b"P5\n16 1\n%d\n" % maxval + values.astype(">u2" if maxval > 255 else "u1").tobytes()
    assert abs(decoded(content, colour=False)[0] - values * 255 / maxval).max() < 0.51


@pytest.mark.parametrize("mode", ["RGBA", "LA"])
def test_what_is_transparent_is_white_whatever_it_hides(mode):
    pixels = np.array([[[9, 9, 9, 0], [0, 0, 0, 128], [50, 50, 50, 255]]], np.uint8)
    content = saved(Image.fromarray(pixels).convert(mode))
    assert decoded(content, colour=False).tolist() == [[255, 127, 50]]


@pytest.mark.parametrize("colour", [True, False])
def test_an_embedded_profile_is_applied(portrait, colour):
    # sRGB with its red and blue primaries exchanged, so that stored red is seen as blue.
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    profile = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    exchanged = Image.merge("RGB", portrait.split()[::-1])
    content = saved(exchanged, "JPEG", quality=98, subsampling=0, icc_profile=profile)
    assert difference(decoded(content, colour), portrait.convert("RGB" if colour else "L")) < 1.2


def test_every_public_sample_decodes_and_agrees_with_its_siblings(data):
    files = [path for path in data.glob("formats/*/*") if not path.name.startswith("LICENSE")]
    files.remove(data / "formats/pillow/16bit.cropped.tif")  # of 10 bits, and so refused
    pictures = {
        path.stem + path.suffix: picture_of(path.read_bytes(), colour=True, reduction=8).image
        for path in files
    }
    assert len(pictures) == 74
    for number in range(2, 9):
        assert difference(pictures[f"Portrait_{number}.jpg"], pictures["Portrait_1.jpg"]) < 4
    for name in pictures:
        if name.startswith("basi"):
            assert difference(pictures[name], pictures[name.replace("basi", "basn")]) == 0
    assert pictures["tbwn0g16.png"].getpixel((0, 0)) == (255, 255, 255)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "BMP", "GIF", "WEBP", "PPM"])
def test_a_file_that_is_cut_short_is_refused(portrait, kind):
    content = saved(portrait.resize((60, 76)), kind)
    with pytest.raises(UnusableError, match="damaged"):
        decoded(content[: len(content) * 2 // 3])


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [18_000, 100_000])
def test_a_picture_past_the_limit_is_refused_by_its_header(side):
    content = saved(Image.new("L", (1, 1)))
    header = b"IHDR" + struct.pack(">II", side, side) + content[24:29]
    with pytest.raises(UnusableError, match="limit of 300 megapixels"):
        decoded(content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:])
