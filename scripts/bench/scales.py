"""Models of every kind, at the usual size and at ten times its faces, eigenvectors or pixels.

Their faces are noisy blends of London's, so that any number of them has full rank. Each model is
made once, and kept in the user's cache.
"""

from dataclasses import dataclass, replace

import numpy as np
from platformdirs import user_cache_path

from eigenloom.server.photos.face_set import SHAPE_OPTIONS, PhotoOptions, load_faces
from eigenloom.server.photos.labels.labelling import Labelling, label_faces, read_label_tables
from eigenloom.server.space.model_file import save_model
from eigenloom.server.training import TrainingOptions, train
from tests.face_sets import DATA

FOLDER = user_cache_path("eigenloom-bench") / "scales"


@dataclass(frozen=True)
class Scale:
    name: str
    method: str = "pca"
    count: int = 400
    components: int = 100
    size: tuple[int, int] = (151, 225)

    def __str__(self):
        return self.name

    @property
    def path(self):
        path = FOLDER / f"{self.name}.safetensors"
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            faces, labelling = self.faces()
            options = TrainingOptions(self.method, components=self.components)
            save_model(train(faces, options, labelling), path)
        return path

    def faces(self):
        """The faces, four to a person, and their labels `face_gender` and `face_age`."""
        options = SHAPE_OPTIONS if self.method == "shape" else PhotoOptions()
        london = load_faces(DATA / "london/neutral_front", replace(options, size=self.size))
        tables = read_label_tables([DATA / "london/london_info.csv"])
        labels = label_faces(london.names, tables).labels
        random = np.random.default_rng(0)
        persons = np.arange(self.count) // 4
        parents = random.integers(len(london.names), size=(persons[-1] + 1, 3))[persons]
        shares = random.dirichlet([30, 10, 10], self.count).astype(np.float32)
        pixels = np.empty((self.count, *london.pixels.shape[1:]), np.uint8)
        for face, chosen, share in zip(pixels, parents, shares, strict=True):
            noise = 3 * random.standard_normal(face.shape, np.float32)
            face[...] = np.clip(np.tensordot(share, london.pixels[chosen], 1) + noise, 0, 255)
        landmarks = london.landmarks
        if landmarks is not None:
            landmarks = np.einsum("np,npkd->nkd", shares, landmarks[parents])
        names = tuple(f"p{person + 1}/{at % 4 + 1}" for at, person in enumerate(persons))
        labelling = Labelling(
            persons=tuple(name.partition("/")[0] for name in names),
            labels={
                name: tuple(labels[name][first] for first in parents[:, 0])
                for name in ("face_gender", "face_age")
            },
        )
        return replace(london, names=names, pixels=pixels, landmarks=landmarks), labelling


USUAL = Scale("usual")
AUTOASSOCIATOR = Scale("autoassociator", "autoassociator")
MANY_FACES = Scale("10x-faces", count=4000)
MANY_EIGENVECTORS = Scale("10x-eigenvectors", count=1200, components=1000)
MANY_PIXELS = Scale("10x-pixels", size=(478, 712))
SHAPE = Scale("shape", "shape", count=100, components=50, size=(384, 512))
SHAPE_MANY_FACES = Scale("shape-10x-faces", "shape", count=1000, components=500, size=(384, 512))
SHAPE_MANY_PIXELS = Scale("shape-10x-pixels", "shape", count=100, components=50, size=(1214, 1619))
PIXEL_SCALES = (USUAL, AUTOASSOCIATOR, MANY_FACES, MANY_EIGENVECTORS, MANY_PIXELS)
SCALES = (*PIXEL_SCALES, SHAPE, SHAPE_MANY_FACES, SHAPE_MANY_PIXELS)
