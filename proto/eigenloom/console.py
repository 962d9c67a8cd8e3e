"""What the `eigenloom` and `eigenloom-server` programs share: dispatch and one-line errors."""

import argparse
import io
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn, Protocol, TypeVar

from eigenloom.errors import EigenloomError, InvalidInputError, without_tokens

Value = TypeVar("Value")


class Command(Protocol):
    """A module that is one subcommand. It imports heavy libraries inside `run`."""

    __name__: str

    def add_arguments(self, parser: argparse.ArgumentParser) -> None: ...

    def run(self, arguments: argparse.Namespace) -> None: ...


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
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


def run_program(
    name: str, summary: str, commands: Sequence[Command], argv: Sequence[str] | None
) -> int:
    """Run the command that `argv` names, and return the exit status.

    A command is named after its module, and described by the module's docstring.
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Names may not fit the console's encoding.
            stream.reconfigure(errors="backslashreplace")
    parser = _Parser(prog=name, description=summary)
    choices = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in commands:
        description = command.__doc__ or ""
        subparser = choices.add_parser(
            command.__name__.rpartition(".")[2],
            help=description.partition("\n")[0],
            description=description,
        )
        command.add_arguments(subparser)
        subparser.set_defaults(run=command.run)
    arguments = parser.parse_args(argv)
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
