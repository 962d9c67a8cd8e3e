"""How `evaluate` and `report` read their photographs, persons and labels."""

import argparse
import sys
from typing import TYPE_CHECKING

from eigenloom.errors import InvalidInputError
from eigenloom.server.commands.photo_options import faces_from

if TYPE_CHECKING:
    from eigenloom.server.photos.face_set import FaceSet
    from eigenloom.server.photos.labels.labelling import Labelling


def labelled_faces(arguments: argparse.Namespace, most: int) -> "tuple[FaceSet, Labelling]":
    """Load at most `most` faces. The notes go to stderr, which leaves stdout to the result."""
    from eigenloom.server.photos.files.listing import list_photographs
    from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables

    tables = read_label_tables(arguments.labels)
    with list_photographs(arguments.photos) as listing:
        names = tuple(photograph.name for photograph in listing.photographs)
    if len(names) > most:
        raise InvalidInputError(
            f"{arguments.photos} holds {len(names):,} photographs, and this command takes at most "
            f"{most:,}. Give a sample of them."
        )
    # A wrong table is refused before the photographs are decoded.
    early = names and not arguments.skip_unusable
    labelling = label_faces(names, tables, arguments.person) if early else None
    faces = faces_from(arguments)
    labelling = labelling or label_faces(faces.names, tables, arguments.person)
    print(*faces.notes, *labelling.notes, sep="\n", file=sys.stderr, flush=True)
    return faces, labelling
