"""The options of `eigenloom stimuli` that say what is done to each face after synthesis."""

import argparse
from typing import TYPE_CHECKING, Any

from eigenloom.console import option
from eigenloom.errors import InvalidInputError
from eigenloom.formats.sizes import parse_size

if TYPE_CHECKING:
    from eigenloom.client.experiments.stimuli import Finish


def add_finish_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the finish").add_argument
    add("--mask", nargs="?", const="oval", choices=["none", "oval"], help="default: none")
    add(
        "--oval",
        nargs=2,
        type=float,
        metavar=("W", "H"),
        help="as shares of the picture (default: from the hairline to the chin)",
    )
    add("--feather", type=float, metavar="SHARE", help="of the oval's radius (default: 0.1)")
    add("--background", type=_colour, metavar="COLOUR", help="128 (default), R,G,B or a name")
    add("--luminance", type=float, metavar="LEVEL", help="the mean inside the mask, of 255")
    add("--contrast", type=float, metavar="LEVELS", help="the SD inside the mask (RMS contrast)")
    add("--match", action="store_true", help="match both to the set's own means")
    add("--size", type=option(parse_size), metavar="WxH", help="the face is fitted, not stretched")


def finish_from(arguments: argparse.Namespace) -> "Finish":
    from eigenloom.client.experiments.stimuli import Finish

    if (shaping := given(arguments, "oval", "feather")) and arguments.mask != "oval":
        raise InvalidInputError(f"--{next(iter(shaping))} shapes the mask: add --mask oval.")
    names = "mask", "background", "luminance", "contrast", "size"
    return Finish(**shaping, **given(arguments, *names))


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return the options that were typed, so that the defaults are the library's."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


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
