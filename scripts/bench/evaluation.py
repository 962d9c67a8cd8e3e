"""Leave-one-out beside refitting OpenCV's recogniser.

OpenCV would take minutes, so its time is that of one refit, at its best of three, times the number
of faces. That leaves out its predictions, while ours is the whole evaluation.
"""

import timeit
from functools import partial

from eigenloom.server.analysis.evaluation import evaluate
from eigenloom.server.analysis.options import EvaluationOptions
from eigenloom.server.photos.face_set import PhotoOptions, load_faces
from eigenloom.server.photos.labels.labelling import label_faces
from scripts.bench.fitting import opencv_s
from scripts.bench.rows import Row
from tests.face_sets import DATA

JOBS = (("Yale", "yale/Cropped", 30), ("ORL", "orl", 40))


def rows():
    for name, folder, components in JOBS:
        faces = load_faces(DATA / folder, PhotoOptions(align="none"))
        options = EvaluationOptions(leave_one_out=True, components=components)
        work = partial(evaluate, faces.pixels, label_faces(faces.names).persons, options)
        yield Row(
            "Leave one out",
            f"{name}, {len(faces.names)} faces, {components} eigenvectors",
            min(timeit.repeat(work, number=1, repeat=3)),
            "s",
            "OpenCV, one refit for each face",
            opencv_s(faces.pixels[1:], components) * len(faces.names),
            at_least=20,
        )
