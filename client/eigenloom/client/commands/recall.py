"""Recall a face from the model's memory, whole, noisy or partly hidden.

With --learning-curve, show instead how the paper's iterative rule learns the model's faces.
"""

import argparse

from eigenloom.client import Model, keys
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.client.strips import write_strip
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import user_path
from eigenloom.formats.tables import write_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("photograph", nargs="?", type=user_path, metavar="PHOTOGRAPH", help="the key")
    what.add_argument(
        "--learning-curve", type=int, metavar="PASSES", help="teach an empty memory instead"
    )
    add_server_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        metavar="FILE",
        help="a .png of the face, the key and the recall side by side, or a .csv of the curve",
    )
    group = parser.add_argument_group("recall")
    group.add_argument(
        "--eigenvectors",
        metavar="RANGE",
        help="use only these, such as 1-20 or 1-20,35 (default: all)",
    )
    group.add_argument(
        "--rule",
        choices=("widrow-hoff", "hebbian"),
        default="widrow-hoff",
        help="hebbian weighs each eigenvector by its eigenvalue (default: widrow-hoff)",
    )
    group.add_argument(
        "--hide",
        action="append",
        default=[],
        choices=keys.PARTS,
        help="recall from the other pixels alone; may be repeated",
    )
    group.add_argument(
        "--noise", type=float, default=0, metavar="SD", help="add noise, in grey levels"
    )
    group.add_argument("--seed", type=int, default=0, help="decides the noise (default: 0)")
    parser.add_argument_group("learning curve").add_argument(
        "--rate", type=float, default=1, help="the constant rate to set beside 1/t (default: 1)"
    )


def run(arguments: argparse.Namespace) -> None:
    photograph, output = arguments.photograph, arguments.output
    of_keys = arguments.eigenvectors or arguments.hide or arguments.noise
    if not photograph and (of_keys or arguments.rule != "widrow-hoff"):
        raise InvalidInputError(
            "A learning curve teaches whole faces by its own rule. Leave out --eigenvectors, "
            "--rule, --hide and --noise."
        )
    suffixes = (".png",) if photograph else (".csv", ".tsv")
    if output and output.suffix.lower() not in suffixes:
        raise InvalidInputError("Give -o a .png file for a recall, or a .csv file for a curve.")
    # Windows and macOS take names in any case for the same file.
    if photograph and output and output.exists() and output.samefile(photograph):
        raise InvalidInputError(f"{output} is the photograph. Choose another name for -o.")
    with model_from(arguments) as model:
        (_recall if photograph else _learning_curve)(model, arguments)
    if output:
        print(f"Saved {output}")


def _recall(model: Model, arguments: argparse.Namespace) -> None:
    face = model.prepare(arguments.photograph)
    known = keys.known_without(face.shape, arguments.hide) if arguments.hide else None
    key = keys.damaged(face, known=known, noise=arguments.noise, seed=arguments.seed)
    found = model.recall(
        key, arguments.eigenvectors, rule=arguments.rule, known=known, original=face
    )
    if arguments.output:
        write_strip(arguments.output, [face, key, found.image])
    print(
        f"The recall differs from the undamaged face by an RMSE of {found.rmse:.2f} grey levels "
        f"(cosine {found.cosine:.4f})."
    )


def _learning_curve(model: Model, arguments: argparse.Namespace) -> None:
    rates = {"1/t": None, f"{arguments.rate:g}": arguments.rate}
    curves = {name: model.learning_curve(arguments.learning_curve, r) for name, r in rates.items()}
    rows = [
        (name, *row)
        for name, curve in curves.items()
        for row in zip(
            curve.passes, curve.cosines, curve.errors, curve.median_eigenvalues, strict=True
        )
    ]
    if arguments.output:
        write_table(
            arguments.output, ["rate", "passes", "cosine", "error", "median_eigenvalue"], rows
        )
    print(f"Taught {curves['1/t'].faces} faces. Learning is complete when every eigenvalue is 1.")
    print("  rate  passes  cosine   error  median eigenvalue")
    for name, passes, cosine, error, eigenvalue in rows:
        print(f"{name:>6} {passes:7} {cosine:7.4f} {error:7.4f} {eigenvalue:7.3f}")
