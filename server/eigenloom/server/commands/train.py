"""Make a model from a folder of photographs."""

import argparse
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from eigenloom.server.commands.label_options import add_label_arguments
from eigenloom.server.commands.photo_options import add_photo_arguments, photo_options_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="FILE.safetensors",
        help="the model file to write; a contact sheet of the faces goes beside it",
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
    from concurrent.futures import ThreadPoolExecutor

    from eigenloom.server import training
    from eigenloom.server.description import describe_eigenvectors, describe_solver
    from eigenloom.server.photos.contact_sheet import write_contact_sheet
    from eigenloom.server.photos.face_set import load_listed
    from eigenloom.server.photos.files.listing import list_photographs
    from eigenloom.server.photos.labels.labelling import label_faces, read_label_tables
    from eigenloom.server.space.model_file import check_destination, save_model

    options = training.TrainingOptions(
        **{each.name: getattr(arguments, each.name) for each in fields(training.TrainingOptions)}
    )
    output = arguments.output
    check_destination(output)
    tables = read_label_tables(arguments.labels)
    photo_options = photo_options_from(arguments)
    with ExitStack() as stack:
        listing = stack.enter_context(list_photographs(arguments.photos))
        # Whatever the names alone show to be wrong is refused before the photographs are decoded.
        names, shape = training.foresee(listing, photo_options)
        labelling = None
        if names:
            options.check(len(names), shape)
            if not arguments.skip_unusable:
                labelling = label_faces(names, tables, arguments.person)
        workers = stack.enter_context(training.open_workers(arguments.scheduler))
        faces = load_listed(listing, photo_options)
        if labelling is None or faces.names != names:
            labelling = label_faces(faces.names, tables, arguments.person)
        print(*faces.notes, *labelling.notes, sep="\n", flush=True)
        model = training.train(faces, options, labelling, workers)
    sheet = output.with_suffix(".faces.jpg")
    with ThreadPoolExecutor(1) as beside:
        drawn = beside.submit(write_contact_sheet, faces, sheet)
        save_model(model, output)
        drawn.result()
    print(
        f"Learned {model.learned.sum()} of {len(model.faces)} faces by {model.method}. "
        f"Eigenvectors: {describe_eigenvectors(model)}. Solver: {describe_solver(model)}."
    )
    if model.space.rank < (options.components or 0):
        print(f"These faces differ in too few ways to give {options.components} eigenvectors.")
    print(f"Wrote {output}, and {sheet} to check the faces by eye.")
