"""The photographs of aligned faces as they were taken, and where the face lies in each."""

import math
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Pixels
from eigenloom.server.analysis.report.study import Study
from eigenloom.server.photos.files.decoding import Picture, picture_of
from eigenloom.server.photos.files.listing import list_photographs
from eigenloom.server.photos.framing import Framing
from eigenloom.threads import map_ahead

_MOST_AREA = 4  # times an aligned face's, which leaves the face itself about as many pixels
_OVERSAMPLING = 1.5  # a large JPEG is decoded only so much wider than a square of that area


@dataclass(frozen=True, eq=False)
class Unaligned:
    pixels: Pixels  # (n, h, w[, 3]) whole photographs, at one size
    framings: tuple[Framing, ...]  # where the aligned face lies in each

    def face_in(self, picture: Pixels, index: int) -> Pixels:
        """Cut an (h, w[, 3]) picture as photograph `index` was cut to align it."""
        return self.framings[index].cut(picture_of(picture, colour=picture.ndim == 3))


def load_unaligned(study: Study) -> Unaligned:
    """Read the study's photographs again."""
    faces, options = study.faces, study.options
    preparation, area = faces.preparation, _MOST_AREA * math.prod(faces.preparation.size)

    def decoded(content: bytes) -> Picture:
        side = math.ceil(_OVERSAMPLING * math.sqrt(area))
        return picture_of(content, colour=preparation.colour, reduction=math.inf, side=side)

    def load(index: int) -> tuple[Pixels, Framing]:
        picture, face = decoded(photographs[faces.names[index]].file.read()), faces.framings[index]
        step = max(picture.size[0] / size[0], picture.size[1] / size[1])
        whole = Framing(complex(*picture.size) / 2, step, size)
        centre = (face.centre - whole.centre) / step + complex(*size) / 2
        return whole.cut(picture), Framing(centre, face.step / step, preparation.size)

    with list_photographs(options.photos) as listing:
        photographs = {photograph.name: photograph for photograph in listing.photographs}
        width, height = decoded(photographs[faces.names[0]].file.read()).size
        shrink = math.sqrt(min(1, area / (width * height)))
        size = math.ceil(width * shrink), math.ceil(height * shrink)
        pictures, framings = zip(*map_ahead(load, range(len(faces.names))), strict=True)
    return Unaligned(np.stack(pictures), framings)
