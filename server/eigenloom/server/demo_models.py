"""The demo's models: fitted once, and kept in the user's cache."""

import sys
from importlib.metadata import version

from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import MODEL_SUFFIX
from eigenloom.server.photos.cache import cache_folder
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.model_file import load_model, save_model

_METHODS = ("autoassociator", "pca")  # the paper's comes first
_LEARNED = 100  # as in the paper; the other faces are novel


def demo_models(faces: str) -> dict[str, FaceModel]:
    """Return, by name, a model of the "orl" or "london" faces by each method."""
    folder = cache_folder() / f"demo-{version('eigenloom')}"
    paths = {method: folder / f"{faces}-{method}{MODEL_SUFFIX}" for method in _METHODS}
    try:
        return {path.stem: load_model(path) for path in paths.values()}
    except InvalidInputError:
        print(f"Fitting the {faces} faces, once, into {folder}", file=sys.stderr)
    for method, model in _fitted(faces).items():
        save_model(model, paths[method])
    return {path.stem: load_model(path) for path in paths.values()}


def _fitted(name: str) -> dict[str, FaceModel]:
    from eigenloom.server.photos.face_set import PhotoOptions, load_faces
    from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables
    from eigenloom.server.photos.sets.london import LONDON_LABELS, fetch_london
    from eigenloom.server.photos.sets.orl import builtin_faces
    from eigenloom.server.training import TrainingOptions, train

    if name == "orl":
        faces = builtin_faces()
        labelling = label_faces(faces.names, person="folder")
    else:
        folder = fetch_london()
        faces = load_faces(folder, PhotoOptions())
        labelling = label_faces(faces.names, read_label_tables([folder / LONDON_LABELS]))
    return {
        method: train(faces, TrainingOptions(method=method, learn=_LEARNED), labelling)
        for method in _METHODS
    }
