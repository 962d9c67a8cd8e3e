"""How one photograph becomes a face. A model keeps this, and treats new photographs alike."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.eyes import check_in_frame, check_on_face, find_eyes
from eigenloom.server.photos.alignment.landmarks import Landmarks, pupils_of, read_landmarks
from eigenloom.server.photos.alignment.template import Template, check_against
from eigenloom.server.photos.files.decoding import Picture, picture_of
from eigenloom.server.photos.framing import STANDARD_SIZE, Framing

FORMAT_VERSION = 1
MAX_SIDE = 4096  # of a face that is cropped or resized
CROPS = (0.25, 4)

# A JPEG is decoded at no less than this many times the face's resolution, so that the coarse
# filter of its decoder leaves no trace.
_OVERSAMPLING = 1.4


@dataclass(frozen=True)
class Preparation:
    align: str = "auto"  # or "none"
    size: tuple[int, int] = STANDARD_SIZE  # the face's width and height
    colour: bool = False
    levels: int | None = None  # how many values, from black to white, a pixel may take
    crop: float = 1.0  # above 1 is tighter
    resize: bool = True  # without alignment: whether a photograph may have another size
    template: Template | None = None  # a shape model aligns by all its landmarks, not the eyes
    had_face_sized: bool = False  # some photographs had the face's size before they were aligned

    def __post_init__(self) -> None:
        if self.align not in ("auto", "none"):
            raise InvalidInputError(f"--align is {self.align!r}. Choose auto or none.")
        if self.resize and not all(1 <= side <= MAX_SIDE for side in self.size):
            raise InvalidInputError(
                f"--size is {self.size[0]}x{self.size[1]}. Give sides from 1 to {MAX_SIDE}."
            )
        if self.levels is not None and not 2 <= self.levels <= 256:
            raise InvalidInputError(f"--levels is {self.levels}. Give a number from 2 to 256.")
        if not CROPS[0] <= self.crop <= CROPS[1]:
            raise InvalidInputError(
                f"--crop is {self.crop:g}. Give a number from {CROPS[0]} to {CROPS[1]}."
            )

    @property
    def shape(self) -> tuple[int, ...]:
        """The face's (H, W) or (H, W, 3)."""
        width, height = self.size
        return (height, width, 3) if self.colour else (height, width)

    def to_json(self) -> dict[str, Any]:
        stored = {"version": FORMAT_VERSION, **vars(self), "size": list(self.size)}
        return {**stored, "template": self.template and self.template.to_json()}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Preparation":
        fields = dict(stored)
        if fields.pop("version", None) != FORMAT_VERSION:
            raise InvalidInputError(
                "The model prepares photographs in a way that this version of Eigenloom does not "
                "know. Train it again."
            )
        try:
            fields["size"] = tuple(fields["size"])
            if fields.get("template"):
                fields["template"] = Template.from_json(fields["template"])
            return cls(**fields)
        except (KeyError, TypeError, ValueError, IndexError) as error:
            raise InvalidInputError(
                "The model's record of how it prepares photographs is damaged. Train it again."
            ) from error


@dataclass(frozen=True, eq=False)
class PreparedFace:
    """A prepared photograph. `framing.from_photograph` carries its landmarks into the pixels."""

    pixels: Pixels  # (H, W) or (H, W, 3)
    framing: Framing | None = None  # None without alignment
    eyes_were_found: bool = False
    points: Floats | None = None  # (k, 2): the landmarks in the pixels, where there is a template
    was_face_sized: bool = False  # the photograph had the face's size before it was aligned


def make_face(
    photograph: bytes | Pixels,
    preparation: Preparation,
    *,
    landmarks: bytes | None = None,
    eyes: Floats | None = None,
) -> PreparedFace:
    """Prepare a photograph by its (2, 2) `eyes`, else its `landmarks`, else by finding them.

    One that is neither aligned nor resized keeps its own size.
    """
    if preparation.align == "none":
        return PreparedFace(_quantised(_unaligned(photograph, preparation), preparation.levels))
    picture, is_from_file = None, False
    if eyes is None and landmarks is not None:
        eyes = pupils_of(read_landmarks(landmarks))
        is_from_file = eyes is not None
    eyes_were_found = eyes is None
    if eyes is None:
        _, eyes, picture = find_eyes(photograph)

    framing = Framing.on_eyes(eyes, preparation.size, preparation.crop)
    reduction = abs(framing.step) / _OVERSAMPLING
    if picture is None or preparation.colour or picture.reduction > max(reduction, 1):
        picture = picture_for(photograph, framing, preparation)
    if not eyes_were_found:
        check_in_frame(eyes, picture.size)
    if is_from_file:
        check_on_face(eyes, picture, photograph)
    pixels = _quantised(framing.cut(picture), preparation.levels)
    return PreparedFace(
        pixels, framing, eyes_were_found, was_face_sized=picture.size == preparation.size
    )


def make_shaped_face(
    photograph: bytes | Pixels, preparation: Preparation, landmarks: Landmarks, *, is_found: bool
) -> PreparedFace:
    """Prepare a photograph by fitting its landmarks, a file's or found, to the template."""
    assert preparation.template is not None
    framing = preparation.template.framing(landmarks.points, preparation.size)
    picture = picture_for(photograph, framing, preparation)
    if not is_found:
        check_against(landmarks, picture, photograph)
    return cut_shaped_face(picture, framing, landmarks.points, preparation)


def picture_for(photograph: bytes | Pixels, framing: Framing, preparation: Preparation) -> Picture:
    """Decode a photograph no larger than a face that is framed so needs it."""
    reduction = abs(framing.step) / _OVERSAMPLING
    return picture_of(photograph, colour=preparation.colour, reduction=reduction)


def cut_shaped_face(
    picture: Picture, framing: Framing, points: Floats, preparation: Preparation
) -> PreparedFace:
    """Return the face in a frame of a picture that has these (k, 2) landmarks."""
    pixels = _quantised(framing.faded(framing.cut(picture), picture.size), preparation.levels)
    return PreparedFace(pixels, framing, points=framing.from_photograph(points))


def _unaligned(photograph: bytes | Pixels, preparation: Preparation) -> Pixels:
    image = picture_of(photograph, colour=preparation.colour).image
    if preparation.resize and image.size != preparation.size:
        image = ImageOps.fit(image, preparation.size, Image.Resampling.LANCZOS)
    return np.asarray(image)


def _quantised(pixels: Pixels, levels: int | None) -> Pixels:
    if levels is None:
        return pixels
    step = 255 / (levels - 1)
    table = np.rint(np.rint(np.arange(256) / step) * step).astype(np.uint8)
    return table[pixels]
