"""Find the direction in which faces change with a label, and test it against chance.

With no label, list those that can make an axis.
"""

import argparse
from pathlib import Path

from eigenloom.client import Axis, InvalidInputError, Model, saved
from eigenloom.client.axes import PERMUTATIONS
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.client.strips import write_strip
from eigenloom.formats.files import user_path

_STEPS = (-3, -2, -1, 0, 1, 2, 3)  # in SD of the label


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("label", nargs="?", metavar="LABEL", help="a category or a number")
    add_server_arguments(parser)
    parser.add_argument(
        "--holding",
        action="append",
        default=[],
        metavar="LABEL",
        help="another label to hold constant; may be repeated",
    )
    parser.add_argument("--low", metavar="CATEGORY", help="the category at the low end")
    parser.add_argument(
        "--high",
        metavar="CATEGORY",
        help="the category at the high end. Either alone is set against all the others "
        "(default: the two commonest)",
    )
    parser.add_argument(
        "--permutations",
        type=int,
        default=PERMUTATIONS,
        metavar="N",
        help="how many shuffled labels to test it against (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="decides the folds and the shuffles (default: 0)"
    )
    parser.add_argument(
        "-o",
        "--output",
        type=user_path,
        metavar="FILE",
        help="the faces from -3 to +3 SD: side by side in a .png, or their weights in a .csv",
    )


def run(arguments: argparse.Namespace) -> None:
    output: Path | None = arguments.output
    if output and not (arguments.label and output.suffix.lower() in (".png", ".csv", ".tsv")):
        raise InvalidInputError("-o saves one axis: give its label, and a .png or .csv file.")
    with model_from(arguments) as model:
        if arguments.label is None:
            print("\n".join(model.axis_labels) or "No label makes an axis. Train with --labels.")
            return
        axis = model.axis(
            arguments.label,
            holding=arguments.holding,
            low=arguments.low,
            high=arguments.high,
            permutations=arguments.permutations,
            seed=arguments.seed,
        )
        held = f", holding {', '.join(arguments.holding)} constant" if arguments.holding else ""
        print(f"{axis}\nFrom {axis.faces} faces of {axis.persons} persons{held}.")
        if output:
            _save(model, axis, output)
            print(f"Saved {output}")


def _save(model: Model, axis: Axis, output: Path) -> None:
    weights = axis.at(_STEPS)
    if output.suffix.lower() == ".png":
        write_strip(output, model.render(weights))
    else:
        saved.write_rows(
            output, [f"{axis.name} {step:+} SD" for step in _STEPS], weights, model.hash
        )
