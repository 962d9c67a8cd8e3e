"""Between a model and the world: photographs become weights, and weights landmark files."""

from dataclasses import dataclass, replace
from functools import partial

from eigenloom.arrays import Floats, Pixels
from eigenloom.errors import InvalidInputError
from eigenloom.server.photos.alignment.landmarks import tem_text
from eigenloom.server.photos.alignment.new_photograph import prepare_face
from eigenloom.server.photos.alignment.preparation import Preparation, PreparedFace
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.space import Space, Unwarped


@dataclass(frozen=True, eq=False)
class Projection:
    pixels: Pixels  # (*shape): the face, prepared as the model's own were
    landmarks: Floats | None  # (k, 2) in those pixels, for a shape model
    space: Space

    def unwarped(self) -> Unwarped:
        return self.space.unwarped(self.pixels, self.landmarks)


def project_photograph(
    model: FaceModel,
    photograph: bytes | Pixels,
    *,
    landmarks: bytes | None = None,
    name: str = "the photograph",
    is_key: bool = False,
) -> Projection:
    """Prepare a photograph's file or pixels for projecting. Any thread may call this.

    `landmarks` is the content of its .tem or .pts file, if it has one. A file of the face's size
    that `is_key` is never aligned again.
    """
    face = prepare_face(
        photograph,
        Preparation.from_json(model.preparation),
        name=name,
        landmarks=landmarks,
        place_template=partial(_place_template, model),
        is_key=is_key,
    )
    return Projection(face.pixels, face.points, model.space)


def landmark_file(model: FaceModel, weights: Floats) -> str:
    """Return the text of the .tem file that goes with the picture of (rank,) weights."""
    template = Preparation.from_json(model.preparation).template
    points = model.space.landmarks(weights)
    if template is None or points is None:
        raise InvalidInputError(
            f"A {model.method} model has no landmarks. Train one with --method shape."
        )
    return tem_text(replace(template.landmarks, points=points))


def _place_template(
    model: FaceModel, photograph: bytes | Pixels, preparation: Preparation
) -> PreparedFace:
    from eigenloom.server.placing import place_template  # it loads OpenCV and SciPy

    return place_template(model, photograph, preparation)
