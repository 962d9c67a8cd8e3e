"""Make a model from a folder of photographs."""

import argparse
from dataclasses import fields

from eigenloom.allocator import keep_freed_memory
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path
from eigenloom.server.commands.label_options import add_label_arguments
from eigenloom.server.commands.photo_options import add_photo_arguments, photo_options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        required=True,
        metavar="FILE.safetensors",
        help="the model file to write; a contact sheet of the faces goes beside it",
    )
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace the model that is there; weights and stimuli made from it fit no other",
    )
    group = parser.add_argument_group("model")
    group.add_argument(
        "--method",
        choices=("pca", "autoassociator", "shape"),
        default="pca",
        help="pca (the default) learns how faces differ from their mean; "
        "autoassociator is the 1993 paper's memory of unit-length faces; "
        "shape warps by landmarks, for faces that look like photographs "
        "(by default the whole head, in colour, at 384x512)",
    )
    group.add_argument(
        "--learn", type=int, metavar="N", help="learn N faces drawn at random; the rest are novel"
    )
    group.add_argument(
        "--seed", type=int, default=0, metavar="S", help="decides that draw (default: 0)"
    )
    kept = group.add_mutually_exclusive_group()
    kept.add_argument(
        "--components", type=int, metavar="K", help="keep K eigenvectors (default: all)"
    )
    kept.add_argument(
        "--variance",
        type=float,
        metavar="F",
        help="keep the fewest eigenvectors that hold this share of the variance, such as 0.95",
    )
    group.add_argument("--scheduler", metavar="ADDRESS", help="fit on a Dask scheduler's workers")
    add_photo_arguments(parser)
    add_label_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.server import training
    from eigenloom.server.description import describe_training
    from eigenloom.server.space.model_file import check_destination

    keep_freed_memory()
    options = training.TrainingOptions(
        **{each.name: getattr(arguments, each.name) for each in fields(training.TrainingOptions)}
    )
    check_destination(arguments.output)
    _check_free(arguments)
    with training.open_workers(arguments.scheduler) as workers:
        faces, labelling = training.load_training_set(
            arguments.photos,
            photo_options_from(arguments),
            options,
            arguments.labels,
            arguments.person,
        )
        print(*faces.notes, *labelling.notes, sep="\n", flush=True)
        drawn = training.begin_contact_sheet(faces)
        model = training.train(faces, options, labelling, workers)
    _check_free(arguments)  # another training may have taken the name meanwhile
    try:
        sheet = training.save_with_contact_sheet(model, drawn, arguments.output)
    finally:  # only after saving, as printing to a closed pipe raises
        print(*describe_training(model), sep="\n")
    print(f"Wrote {arguments.output}, and {sheet} to check the faces by eye.")


def _check_free(arguments: argparse.Namespace) -> None:
    if arguments.output.exists() and not arguments.overwrite:
        raise InvalidInputError(
            f"{arguments.output} already exists, and any weights, stimuli or trials made from it "
            "need it. Choose another name, or pass --overwrite."
        )
