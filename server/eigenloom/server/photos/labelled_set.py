"""A set of faces together with its persons and labels."""

from collections.abc import Sequence
from pathlib import Path

from eigenloom.server.photos.face_set import FaceSet, PhotoOptions, load_listed
from eigenloom.server.photos.files.listing import Listing
from eigenloom.server.photos.labels.labelling import Labelling, label_faces, read_label_tables


def load_labelled(
    listing: Listing, options: PhotoOptions, labels: Sequence[Path] = (), person: str | None = None
) -> tuple[FaceSet, Labelling]:
    """Prepare an open listing's photographs, and join `label_faces`'s tables to them."""
    tables = read_label_tables(labels)
    if options.skip_unusable:
        faces = load_listed(listing, options)
        return faces, label_faces(faces.names, tables, person)
    # Every photograph will be a face, so a wrong table is refused before any is decoded.
    labelling = label_faces(listing.names, tables, person)
    return load_listed(listing, options), labelling
