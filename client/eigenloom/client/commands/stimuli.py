"""Make a set of stimuli, with its conditions file, timeline and manifest.

`eigenloom stimuli KIND --help` gives each kind's options.
"""

import argparse
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eigenloom.client import Model
from eigenloom.client.commands.server_options import add_server_arguments, model_from
from eigenloom.errors import InvalidInputError

if TYPE_CHECKING:
    from eigenloom.client.experiments.stimuli import Design, Finish, Written

_FACE = (
    "A FACE is a face's number or name, `average`, a group's average as LABEL=VALUE, "
    "a saved PNG, or a photograph."
)
_NOTABLE_CLIPPING = 0.01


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
    table.add_argument("weights", type=Path, metavar="FILE", help="CSV, Excel or .npy")

    mix = kind("mix", "each face's shape with each face's texture, on a shape model")
    mix.add_argument("--shape", dest="shapes", nargs="+", required=True, metavar="FACE")
    mix.add_argument("--texture", dest="textures", nargs="+", required=True, metavar="FACE")

    for moved in (axis, eigenvector):
        moved.add_argument(
            "--sd", dest="sds", nargs="+", type=float, metavar="SD", help="default: -3 to 3, by 1"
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
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="its folder")
    add("--overwrite", action="store_true", help="replace the set that is there")
    add("--animation", nargs="?", const="gif", choices=["gif", "png"], help="also animate it")
    add("--fps", type=float, help="the animation's frames a second (default: 10)")
    add = parser.add_argument_group("the finish").add_argument
    add("--mask", nargs="?", const="oval", choices=["none", "oval"], help="default: none")
    add("--oval", nargs=2, type=float, metavar=("W", "H"), help="its shares (default: 0.8 0.9)")
    add("--feather", type=float, metavar="SHARE", help="of the oval's radius (default: 0.1)")
    add("--background", type=_colour, metavar="COLOUR", help="128 (default), R,G,B or a name")
    add("--luminance", type=float, metavar="LEVEL", help="the mean inside the mask, of 255")
    add("--contrast", type=float, metavar="LEVELS", help="the SD inside the mask (RMS contrast)")
    add("--match", action="store_true", help="match both to the set's own means")
    add("--size", type=_size, metavar="WxH", help="in pixels; the face is fitted, not stretched")
    add_server_arguments(parser)


def run(arguments: argparse.Namespace) -> None:
    from eigenloom.client.experiments.stimuli import Animation, write_set

    finish, playing = _finish(arguments), _given(arguments, "fps")
    wanted = arguments.animation or playing
    animation = Animation(arguments.animation or "gif", **playing) if wanted else None
    with model_from(arguments) as model:
        design, options = _design(model, arguments), _given(arguments, "match", "overwrite")
        _report(write_set(model, design, arguments.output, finish, animation=animation, **options))


def _given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the options that were typed, so that the defaults are the library's."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def _finish(arguments: argparse.Namespace) -> "Finish":
    from eigenloom.client.experiments.stimuli import Finish

    if (shaping := _given(arguments, "oval", "feather")) and arguments.mask != "oval":
        raise InvalidInputError(f"--{next(iter(shaping))} shapes the mask: add --mask oval.")
    names = "mask", "background", "luminance", "contrast", "size"
    return Finish(**shaping, **_given(arguments, *names))


def _design(model: Model, arguments: argparse.Namespace) -> "Design":
    from eigenloom.client.experiments import stimuli
    from eigenloom.client.experiments.stimuli.axis_file import resolve_axis
    from eigenloom.formats.ranges import eigenvector_indices

    def given(*names: str) -> dict[str, Any]:
        return _given(arguments, *names)

    match arguments.kind:
        case "continuum":
            return stimuli.continuum(model, **given("a", "b", "steps", "only"))
        case "caricature":
            return stimuli.caricatures(model, **given("faces", "strengths", "norm", "only"))
        case "axis":
            axis = resolve_axis(model, arguments.label, **given("holding", "low", "high"))
            print(axis)
            return stimuli.along_axis(model, axis, **given("sds", "faces", "only"))
        case "eigenvector":
            numbers = [
                at + 1 for at in eigenvector_indices(",".join(arguments.numbers), model.rank)
            ]
            return stimuli.along_eigenvectors(model, numbers, **given("sds", "faces"))
        case "averages":
            return stimuli.averages(model, *arguments.labels)
        case "ranges":
            return stimuli.ranges(model, **given("faces", "eigenvectors", "tone"))
        case "random":
            return stimuli.random_faces(model, **given("count", "seed", "spread", "around", "only"))
        case "table":
            return stimuli.table(model, arguments.weights)
        case _:
            return stimuli.mixes(model, **given("shapes", "textures"))


def _report(written: "Written") -> None:
    print(f"Saved {written.count:,} stimuli in {written.folder}")
    for name in ("luminance", "contrast"):
        (least, most), asked = getattr(written, name), getattr(written.finish, name)
        target = "not matched" if asked is None else f"matched to {asked:g}"
        print(f"{name.capitalize()}: {least:.2f} to {most:.2f} ({target})")
    if written.clipped > _NOTABLE_CLIPPING:
        print(
            f"Clipped to black or white: up to {written.clipped:.1%} of a face (see conditions.csv)"
        )


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,9})(?:[xX×](\d{1,9}))?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size, such as 300x400")
    return int(match[1]), int(match[2] or match[1])


def _colour(text: str) -> int | tuple[int, ...]:
    from PIL import ImageColor

    try:
        if text.isdecimal():
            return int(text)
        return tuple(map(int, text.split(","))) if "," in text else ImageColor.getrgb(text)
    except ValueError:
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a grey level, R,G,B, #rrggbb or a colour's name"
        ) from None
