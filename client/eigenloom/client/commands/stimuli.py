"""Make a set of stimuli, with its conditions file, timeline and manifest.

`eigenloom stimuli KIND --help` gives each kind's options.
"""

import argparse
from functools import partial
from typing import TYPE_CHECKING

from eigenloom.client import Model
from eigenloom.client.commands.finish_options import add_finish_arguments, finish_from, given
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.formats.files import user_path

if TYPE_CHECKING:
    from eigenloom.client.experiments.stimuli import Design

_FACE = (
    "A FACE is a face's number or name, `average`, a group's average as LABEL=VALUE, "
    "a saved PNG, or a photograph."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = parser.add_subparsers(title="kinds", metavar="KIND", dest="kind", required=True)

    def kind(name: str, summary: str) -> argparse.ArgumentParser:
        return choices.add_parser(name, help=summary, description=summary, epilog=_FACE)

    continuum = kind("continuum", "even steps from one face to another, both included")
    continuum.add_argument("a", metavar="FACE")
    continuum.add_argument("b", metavar="FACE")
    continuum.add_argument("--steps", type=int, metavar="N", help="images (default: 11)")

    caricature = kind("caricature", "caricatures and anti-faces, about a norm")
    caricature.add_argument("faces", nargs="+", metavar="FACE")
    caricature.add_argument("--norm", metavar="FACE", help="default: average")
    caricature.add_argument(
        "--strengths",
        nargs="+",
        type=float,
        metavar="K",
        help="0 is the norm, 1 the face and -1 its anti-face (default: -1 to 2, by 0.5)",
    )

    axis = kind("axis", "faces moved along a label's axis, or a saved one")
    axis.add_argument("label", metavar="AXIS", help="a label, or a ratings study's axis.json")
    axis.add_argument("--holding", nargs="+", metavar="LABEL", help="labels to hold constant")
    axis.add_argument("--low", metavar="VALUE", help="the category at the low end")
    axis.add_argument("--high", metavar="VALUE", help="the category at the high end")

    eigenvector = kind("eigenvector", "faces moved along eigenvectors")
    eigenvector.add_argument("numbers", nargs="+", metavar="N", help="from 1; or a range, as 1-5")

    averages = kind("averages", "the average face for each value of a label")
    averages.add_argument("labels", nargs="+", metavar="LABEL", help="several are crossed")

    ranges = kind("ranges", "faces rebuilt from ranges of eigenvectors")
    ranges.add_argument("faces", nargs="+", metavar="FACE")
    ranges.add_argument(
        "--eigenvectors", nargs="+", required=True, metavar="RANGE", help="such as 1-20 21-60"
    )
    ranges.add_argument("--tone", choices=["natural", "stretch"], help="default: natural")

    random = kind("random", "seeded random faces")
    random.add_argument("--count", type=int, required=True, metavar="N", help="how many")
    random.add_argument("--seed", type=int, metavar="S", help="default: 0")
    random.add_argument("--spread", type=float, metavar="SD", help="default: 1")
    random.add_argument("--around", metavar="FACE", help="default: average")

    table = kind("table", "a face for each row of a table of weights")
    table.add_argument("weights", type=user_path, metavar="FILE", help="CSV, Excel or .npy")

    mix = kind("mix", "each face's shape with each face's texture, on a shape model")
    mix.add_argument("--shape", dest="shapes", nargs="+", required=True, metavar="FACE")
    mix.add_argument("--texture", dest="textures", nargs="+", required=True, metavar="FACE")

    for moved in (axis, eigenvector):
        moved.add_argument(
            "--sd", dest="sds", nargs="+", type=float, metavar="SD", help="default: -3 to 3, by 1"
        )
        moved.add_argument(
            "--steps", type=int, metavar="N", help="this many, evenly from the first SD to the last"
        )
        moved.add_argument("--faces", nargs="+", metavar="FACE", help="default: average")
    for confined in (continuum, caricature, axis, random):
        confined.add_argument(
            "--only", metavar="PART", help="change only shape, texture, or a range such as 1-20"
        )
    for each in choices.choices.values():
        _add_set_arguments(each)


def _add_set_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the set").add_argument
    add("-o", "--output", type=user_path, required=True, metavar="DIR", help="its folder")
    add("--overwrite", action="store_true", help="replace the set that is there")
    add("--animation", nargs="?", const="gif", choices=["gif", "png"], help="also animate it")
    add("--fps", type=float, help="the animation's frames a second (default: 10)")
    add_finish_arguments(parser)
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.experiments.stimuli import Animation, write_set

    finish, playing = finish_from(arguments), given(arguments, "fps")
    wanted = arguments.animation or playing
    animation = Animation(arguments.animation or "gif", **playing) if wanted else None
    with model_from(arguments) as model:
        design, options = _design(model, arguments), given(arguments, "match", "overwrite")
        print(write_set(model, design, arguments.output, finish, animation=animation, **options))


def _design(model: Model, arguments: argparse.Namespace) -> "Design":
    from eigenloom.client.experiments import stimuli
    from eigenloom.client.experiments.stimuli.axis_file import resolve_axis
    from eigenloom.formats.ranges import eigenvector_indices

    typed = partial(given, arguments)
    match arguments.kind:
        case "continuum":
            return stimuli.continuum(model, **typed("a", "b", "steps", "only"))
        case "caricature":
            return stimuli.caricatures(model, **typed("faces", "strengths", "norm", "only"))
        case "axis":
            axis = resolve_axis(model, arguments.label, **typed("holding", "low", "high"))
            print(axis)
            return stimuli.along_axis(model, axis, **typed("sds", "steps", "faces", "only"))
        case "eigenvector":
            numbers = [
                at + 1 for at in eigenvector_indices(",".join(arguments.numbers), model.rank)
            ]
            return stimuli.along_eigenvectors(model, numbers, **typed("sds", "steps", "faces"))
        case "averages":
            return stimuli.averages(model, *arguments.labels)
        case "ranges":
            return stimuli.ranges(model, **typed("faces", "eigenvectors", "tone"))
        case "random":
            return stimuli.random_faces(model, **typed("count", "seed", "spread", "around", "only"))
        case "table":
            return stimuli.table(model, arguments.weights)
        case _:
            return stimuli.mixes(model, **typed("shapes", "textures"))
