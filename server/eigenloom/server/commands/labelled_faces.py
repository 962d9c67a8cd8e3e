"""How `evaluate` and `report` read their photographs, persons and labels."""

import argparse
import sys
from typing import TYPE_CHECKING

from eigenloom.allocator import keep_freed_memory
from eigenloom.errors import InvalidInputError
from eigenloom.server.commands.photo_options import photo_options_from

if TYPE_CHECKING:
    from eigenloom.server.photos.face_set import FaceSet
    from eigenloom.server.photos.labels.labelling import Labelling


def labelled_faces(arguments: argparse.Namespace, most: int) -> "tuple[FaceSet, Labelling]":
    """Load at most `most` faces. The notes go to stderr, which leaves stdout to the result."""
    from eigenloom.server.photos.files.listing import list_photographs
    from eigenloom.server.photos.labelled_set import load_labelled

    keep_freed_memory()
    with list_photographs(arguments.photos) as listing:
        if (count := len(listing.photographs)) > most:
            raise InvalidInputError(
                f"{arguments.photos} holds {count:,} photographs, and this command takes at most "
                f"{most:,}. Give a sample of them."
            )
        options = photo_options_from(arguments)
        faces, labelling = load_labelled(listing, options, arguments.labels, arguments.person)
    print(*faces.notes, *labelling.notes, sep="\n", file=sys.stderr, flush=True)
    return faces, labelling
