"""A photograph's bytes become upright, opaque, 8-bit sRGB pixels."""

import io
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import IO, TYPE_CHECKING

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from eigenloom.arrays import Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.formats import png

if TYPE_CHECKING:
    from PIL.ImageCms import ImageCmsTransform

MAX_PIXELS = 300_000_000

# Pillow's own limit is below the largest phone cameras' 200 megapixels. Its warnings, about size
# and damaged metadata, name no file; whatever matters is raised here instead.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS
warnings.filterwarnings("ignore", module=r"PIL\.")

# Not every format that Pillow knows: some start other programs, and some match any file at all.
_FORMATS = ("JPEG", "PNG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "JPEG2000")
_HEIF_BRAND, _PNG_DEPTH = slice(4, 8), 24  # where they are in a file
_WHITE_OF_14_BITS = 64  # in a 16-bit file that is scaled to 8
_MIRRORS_X, _MIRRORS_Y, _SWAPS_AXES = {2, 3, 6, 7}, {3, 4, 7, 8}, {5, 6, 7, 8}


class UnusableError(InvalidInputError):
    """A photograph cannot be used. The text is what follows its name: "is empty"."""


class LandmarkFileError(UnusableError):
    """A photograph's .tem or .pts file is at fault. Whoever reports it adds the way out."""


@dataclass(frozen=True)
class Picture:
    """A decoded photograph, perhaps at a reduced size.

    Positions are always given in the upright photograph at its full size, with (0, 0) at the
    top left corner of the first pixel.
    """

    image: Image.Image  # "L" or "RGB"
    size: tuple[int, int]  # the photograph's full width and height
    reduction: int = 1  # the photograph's pixels to one of the image's
    corner: tuple[int, int] = (0, 0)  # the position of the image's top left corner


def is_photograph(file: IO[bytes]) -> bool:
    """Tell from its header whether a file holds a picture."""
    try:
        _open(file)
    except Image.DecompressionBombError:
        return True
    except Exception:  # a note that happens to start like a picture fails in many ways
        return False
    return True


def header_of(photograph: bytes) -> tuple[tuple[int, int], bool]:
    """Return a file's stored size, and whether Eigenloom rendered it, without decoding it."""
    try:
        image = _open(io.BytesIO(photograph))
    except Exception:  # `picture_of` says what is wrong with it
        return (0, 0), False
    return image.size, png.KEY in image.info


def picture_of(
    photograph: bytes | Pixels, *, colour: bool, reduction: float = 1, side: int = 0
) -> Picture:
    """Decode a photograph's file, or take its (H, W), (H, W, 3) or (H, W, 4) pixels.

    A JPEG is much quicker to decode at a reduced size: it shrinks by at most `reduction`, and
    its longer side not below `side`.
    """
    mode = "RGB" if colour else "L"
    if not isinstance(photograph, bytes):
        image = _plain(Image.fromarray(photograph), None).convert(mode)
        return Picture(image, image.size)
    if not photograph:
        raise UnusableError("is empty")
    try:
        image = _open(io.BytesIO(photograph))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        if isinstance(image, JpegImageFile):
            # In one piece, so that a thread waits for the interpreter once and not once a block.
            image.decodermaxblock = len(photograph)
        if side:
            reduction = min(reduction, max(image.size) / side)
        picture = _load(image, mode, reduction)
        if (
            _has_sixteen_bits(image, photograph)
            and np.asarray(picture.image).max() <= _WHITE_OF_14_BITS
        ):
            # Nothing tells a bright photograph of 12 bits from a dark one of 14.
            raise UnusableError(
                "fills only the darkest quarter of its 16 bits, as a camera of 12 or 14 bits "
                "does: scale its values to the full range"
            )
        return picture
    except (UnusableError, ModuleNotFoundError, MemoryError):
        raise
    except Image.DecompressionBombError:
        raise UnusableError(f"is over the limit of {MAX_PIXELS // 10**6} megapixels") from None
    except UnidentifiedImageError:
        raise UnusableError("is damaged, or is not a picture of a known format") from None
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        cause = " ".join(str(error).split())
        raise UnusableError(f"is cut short or damaged ({cause})") from error


def _open(file: IO[bytes]) -> ImageFile.ImageFile:
    is_heif = file.read(_HEIF_BRAND.stop)[_HEIF_BRAND] == b"ftyp"
    file.seek(0)
    return Image.open(file, formats=_heif_formats() if is_heif else _FORMATS)


@cache
def _heif_formats() -> tuple[str, ...]:
    import pillow_heif

    pillow_heif.register_heif_opener()
    Image.init()
    return tuple(name for name in ("AVIF", "HEIF") if name in Image.OPEN)


def _load(image: Image.Image, mode: str, reduction: float) -> Picture:
    width, height = image.size
    profile = image.info.get("icc_profile")
    # A profile describes colours, so they cannot be dropped before it is applied.
    step = _shrink_on_loading(image, None if profile else mode, reduction)
    image.load()
    orientation = image.getexif().get(ExifTags.Base.Orientation)
    ImageOps.exif_transpose(image, in_place=True)
    image = _plain(_eight_bit(image), profile)
    if image.mode != mode:
        image = image.convert(mode)
    if step == 1:
        return Picture(image, image.size)
    if orientation in _SWAPS_AXES:
        width, height = height, width
    # A reduced JPEG overhangs its last row and column, which mirroring brings to the front.
    left = width - image.width * step if orientation in _MIRRORS_X else 0
    top = height - image.height * step if orientation in _MIRRORS_Y else 0
    return Picture(image, (width, height), step, (left, top))


def _shrink_on_loading(image: Image.Image, mode: str | None, reduction: float) -> int:
    """Have a JPEG decoded at a reduced size, and return by how many times."""
    # Asked the same, a HEIF file would give its thumbnail, of any size and quality.
    if not isinstance(image, JpegImageFile):
        return 1
    width, height = image.size
    wanted = max(step for step in (1, 2, 4, 8) if step <= max(reduction, 1))
    drafted = image.draft(mode, (max(width // wanted, 1), max(height // wanted, 1)))
    return round(width / drafted[1][2]) if drafted else 1


def _has_sixteen_bits(image: Image.Image, file: bytes) -> bool:
    """Say so of colour pictures too, which Pillow gives as their upper 8 bits."""
    if image.format == "PNG":
        return file[_PNG_DEPTH] == 16
    if image.format == "TIFF":
        return 16 in np.ravel(image.getexif().get(ExifTags.Base.BitsPerSample, 1))
    return image.mode.startswith("I")


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale deep grey pictures, which Pillow's own conversion would clip to white."""
    if not image.mode.startswith(("I", "F")):
        return image
    values = np.asarray(image)
    if image.format == "TIFF" and image.mode.startswith("I;16"):
        white = 2 ** image.getexif()[ExifTags.Base.BitsPerSample] - 1
    elif image.mode.startswith("I;16") or (image.mode == "I" and image.format != "TIFF"):
        white = 65535
    else:  # 32-bit files do not state their white
        white = next((top for top in (1, 255, 65535) if values.max() <= top * 1.01), 0)
        if not white:
            raise UnusableError("has 32-bit values of no usual range: save it with 8 or 16 bits")
    grey = np.rint(values * np.float32(255 / white)).clip(0, 255).astype(np.uint8)
    if "transparency" in image.info:
        grey[values == image.info["transparency"]] = 255
    return Image.fromarray(grey)


def _plain(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the colour profile, and lay what is transparent on white."""
    base = "L" if image.mode in ("1", "L", "LA") else "RGB"
    opacity = None
    if image.has_transparency_data:
        image = image.convert(base + "A")
        opacity = image.getchannel("A")
    if image.mode not in (base, "CMYK"):
        image = image.convert(base)
    if profile and (transform := _to_srgb(profile, image.mode)):
        image = transform.apply(image)
    if opacity is None:
        return image
    return Image.composite(image, Image.new(image.mode, image.size, "white"), opacity)


@lru_cache(maxsize=16)
def _to_srgb(profile: bytes, mode: str) -> "ImageCmsTransform | None":
    from PIL import ImageCms

    try:
        return ImageCms.buildTransform(
            io.BytesIO(profile), ImageCms.createProfile("sRGB"), mode, "RGB"
        )
    except ImageCms.PyCMSError:
        # Editors leave a colour profile on a picture that they made grey; viewers ignore it too.
        return None
