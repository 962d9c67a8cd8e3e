"""Measure how well held-out faces are recognised and rebuilt."""

import argparse
import json
import sys
from dataclasses import fields

from eigenloom.server.commands.label_options import add_label_arguments
from eigenloom.server.commands.labelled_faces import labelled_faces
from eigenloom.server.commands.photo_options import add_photo_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    group = parser.add_argument_group(
        "splits", "By default half of each person's faces are learned, in 10 random splits."
    )
    held = group.add_mutually_exclusive_group()
    held.add_argument(
        "--leave-one-out", action="store_true", help="test each face after learning all the others"
    )
    held.add_argument("--folds", type=int, metavar="K", help="test each face once, in K folds")
    held.add_argument("--learn", type=int, metavar="N", help="learn N faces drawn at random")
    held.add_argument(
        "--learn-each", type=int, metavar="N", help="learn N random faces of each person"
    )
    held.add_argument(
        "--learn-first", type=int, metavar="N", help="learn the first N faces of each person"
    )
    group.add_argument("--splits", type=int, metavar="N", help="draw N times (default: 10)")
    group.add_argument(
        "--seed", type=int, default=0, metavar="S", help="decides the draws (default: 0)"
    )
    group = parser.add_argument_group("recogniser")
    group.add_argument(
        "--method",
        default="pca",
        metavar="pca|autoassociator|shape",
        help="as in train (default: pca)",
    )
    kept = group.add_mutually_exclusive_group()
    kept.add_argument(
        "--eigenvectors",
        metavar="RANGE",
        help="use only these, such as 1-40 or 4-33 (default: all)",
    )
    kept.add_argument("--components", type=int, metavar="K", help="use eigenvectors 1 to K")
    kept.add_argument(
        "--variance",
        type=float,
        metavar="F",
        help="use the fewest eigenvectors that hold this share of the variance, such as 0.95",
    )
    group.add_argument(
        "--nearest",
        choices=("neighbour", "class"),
        default="neighbour",
        help="compare with each learned face (the default), or with each person's mean",
    )
    group.add_argument(
        "--distance",
        choices=("euclidean", "cosine", "whitened"),
        default="euclidean",
        help="whitened gives every eigenvector the same say (default: euclidean)",
    )
    group.add_argument(
        "--fisherfaces",
        action="store_true",
        help="compare along the directions that best separate the learned persons",
    )
    add_photo_arguments(parser)
    add_label_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server.analysis.evaluation import evaluate
    from eigenloom.server.analysis.options import MOST_FACES, EvaluationOptions
    from eigenloom.server.analysis.summary import describe, summarise, warnings

    options = EvaluationOptions(
        **{each.name: getattr(arguments, each.name) for each in fields(EvaluationOptions)}
    )
    faces, labelling = labelled_faces(arguments, MOST_FACES)
    outcomes = evaluate(faces.pixels, labelling.persons, options, faces.landmarks, faces.copies)
    summary = summarise(outcomes, faces.names, labelling.persons, options)
    for warning in warnings(summary):
        print(warning, file=sys.stderr)
    print(
        json.dumps(summary, indent=2) if arguments.json else "\n".join(describe(summary, options))
    )
