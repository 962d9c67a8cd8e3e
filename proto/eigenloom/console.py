"""What the `eigenloom` and `eigenloom-server` programs share: dispatch and one-line errors."""

import argparse
import atexit
import gc
import io
import re
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any, NoReturn, TypeVar

from eigenloom.errors import EigenloomError, InvalidInputError, without_tokens

COMMANDS = {
    "eigenloom": (
        *("demo", "view", "models", "render", "project", "recall", "recognise", "axis"),
        *("stimuli", "verify", "run", "analyse"),
    ),
    "eigenloom-server": ("train", "serve", "token", "info", "evaluate", "report", "fetch", "demo"),
}
"""Each is a module in its program's package, with `add_arguments(parser)` and `run(arguments)`.

The module's docstring describes the command. It imports heavy libraries inside `run`.
"""

_SPELLINGS = {"analyze": "analyse", "recognize": "recognise"}

Value = TypeVar("Value")


class _Parser(argparse.ArgumentParser):
    _words: Sequence[str] = ()

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._words = args
        return super().parse_known_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        # argparse takes -2,2 for an option, and so would say only that a value is missing.
        mistaken = "expected" in message and any(re.match(r"-[\d.]+,", w) for w in self._words)
        if mistaken or re.search("invalid (float|int) value: .*,", message):
            message += ". Write numbers without commas, as in 0.5 1000"
        self.exit(2, f"{self.prog}: {without_tokens(message)} (see {self.prog} --help)\n")


def option(parse: Callable[[str], Value]) -> Callable[[str], Value]:
    """Make a parser an option's `type`. argparse would otherwise hide its error's text."""

    def parsed(text: str) -> Value:
        try:
            return parse(text)
        except InvalidInputError as error:
            raise argparse.ArgumentTypeError(str(error)) from error

    return parsed


def install_line(extra: str) -> str:
    """Say how to add an optional part of Eigenloom."""
    return f'Install Eigenloom again with [{extra}]. In a clone, run: pip install ".[{extra}]"'


def run_program(name: str, summary: str, package: str, argv: Sequence[str] | None) -> int:
    """Run the command that `argv` names, and return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Names may not fit the console's encoding.
            stream.reconfigure(errors="backslashreplace")
    # Python's last search for garbage, among all that NumPy and OpenCV made, takes 0.1 s.
    atexit.register(gc.freeze)
    arguments = _parsed(name, summary, package, sys.argv[1:] if argv is None else argv)
    try:
        arguments.run(arguments)
    except EigenloomError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    except ModuleNotFoundError as error:
        message = f"This needs {error.name}, which is not installed. {install_line('server')}"
    except MemoryError:
        message = "There is not enough memory for this. Use fewer or smaller faces."
    except KeyboardInterrupt:
        return 130
    else:
        return 0
    print(f"{name}: {without_tokens(message)}", file=sys.stderr)
    return 1


def _parsed(name: str, summary: str, package: str, words: Sequence[str]) -> argparse.Namespace:
    words = [*(_SPELLINGS.get(word, word) for word in words[:1]), *words[1:]]
    parser, first = _Parser(prog=name, description=summary), words[0] if words else ""
    is_known = first in COMMANDS[name]
    for other, theirs in COMMANDS.items():
        if first in theirs and not is_known:
            parser.exit(2, f"{name}: {first} is a command of {other}. Run: {other} {first}\n")
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    # Only a list of the commands needs them all loaded.
    for command in [first] if is_known else COMMANDS[name]:
        module = import_module(f"{package}.{command}")
        description = module.__doc__ or ""
        subparser = choices.add_parser(
            command, help=description.partition("\n")[0], description=description
        )
        module.add_arguments(subparser)
        subparser.set_defaults(run=module.run)
    return parser.parse_args(words)
