"""Get faces to train on, or the models that find eyes, and print their folder.

london: 102 colour photographs with landmarks and labels (38 MB). orl: the 398 built-in faces,
with no download. landmarks: the models that train would otherwise download on first need.
"""

import argparse
import sys

from eigenloom.formats.files import user_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("what", choices=("london", "orl", "landmarks"))
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        metavar="FOLDER",
        help="where to put it (default: the cache)",
    )


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.photos.finding.landmark_models import landmark_models
    from eigenloom.server.photos.sets.london import LONDON_CREDIT, fetch_london
    from eigenloom.server.photos.sets.orl import ORL_CREDIT, write_orl

    fetch, credit = {
        "london": (fetch_london, LONDON_CREDIT),
        "orl": (write_orl, ORL_CREDIT),
        "landmarks": (landmark_models, "MediaPipe's face models, by Google, Apache-2.0."),
    }[arguments.what]
    folder = fetch(arguments.output)
    print(credit, file=sys.stderr)
    print(folder)
