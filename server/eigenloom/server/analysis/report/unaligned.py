"""The photographs of aligned faces as they were taken, and where the face lies in each."""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.analysis.report.study import Study
from eigenloom.server.photos.alignment.eye_table import read_eyes
from eigenloom.server.photos.alignment.framing import Framing
from eigenloom.server.photos.alignment.preparation import make_face
from eigenloom.server.photos.files.decoding import picture_of
from eigenloom.server.photos.files.listing import list_photographs

_MOST_AREA = 4  # times an aligned face's, which leaves the face itself about as many pixels


@dataclass(frozen=True, eq=False)
class Unaligned:
    pixels: Pixels  # (n, h, w[, 3]) whole photographs, at one size
    framings: dict[int, Framing]  # where the aligned face lies, in some of them

    def face_in(self, picture: Pixels | Floats, index: int) -> Pixels:
        """Cut an (h, w[, 3]) picture as photograph `index` was cut to align it."""
        rounded = np.rint(picture).clip(0, 255).astype(np.uint8)
        return self.framings[index].cut(picture_of(rounded, colour=picture.ndim == 3))


def load_unaligned(study: Study, framed: Collection[int]) -> Unaligned:
    """Read the study's photographs again, and find the faces in those that are `framed`."""
    faces, options = study.faces, study.options
    preparation, pictures, framings = faces.preparation, [], {}
    eyes = read_eyes(options.eyes, faces.names)[0] if options.eyes else {}
    size = None
    with list_photographs(options.photos) as listing:
        photographs = {photograph.name: photograph for photograph in listing.photographs}
        for index, name in enumerate(faces.names):
            content, beside = photographs[name].file.read(), photographs[name].landmarks
            picture = picture_of(content, colour=preparation.colour)
            width, height = picture.size
            shrink = math.sqrt(min(1, _MOST_AREA * math.prod(preparation.size) / (width * height)))
            size = size or (math.ceil(width * shrink), math.ceil(height * shrink))
            whole = Framing(
                complex(width, height) / 2, max(width / size[0], height / size[1]), size
            )
            pictures.append(whole.cut(picture))
            if index in framed:
                landmarks = beside.read() if beside and not options.find_landmarks else None
                face = make_face(content, preparation, landmarks=landmarks, eyes=eyes.get(name))
                assert face.framing is not None
                centre = (face.framing.centre - whole.centre) / whole.step + complex(*size) / 2
                framings[index] = Framing(centre, face.framing.step / whole.step, preparation.size)
    return Unaligned(np.stack(pictures), framings)
