"""Settings that check themselves, whether they come from a study file or from a script."""

from collections.abc import Callable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from difflib import get_close_matches
from reprlib import repr as shortened
from typing import Any, NamedTuple, TypeVar

import numpy as np

from eigenloom.errors import InvalidInputError

T = TypeVar("T")


class Rule(NamedTuple):
    valid: str  # completes "Give ..."
    accepts: Callable[[Any], bool]


SWITCH = Rule("true or false", lambda v: isinstance(v, bool))


def whole(low: int, high: int) -> Rule:
    return Rule(
        f"a whole number from {low} to {high}", lambda v: type(v) is int and low <= v <= high
    )


def number(low: float, high: float) -> Rule:
    return Rule(
        f"a number from {low:g} to {high:g}", lambda v: type(v) in (int, float) and low <= v <= high
    )


def text(longest: int) -> Rule:
    return Rule(
        f"text in quotation marks, of 1 to {longest} characters",
        lambda v: isinstance(v, str) and bool(v.strip()) and len(v) <= longest,
    )


def one_of(*names: str) -> Rule:
    return Rule(f"one of {', '.join(map(repr, names))}", lambda v: v in names)


def list_of(rule: Rule, fewest: int, most: int) -> Rule:
    count = str(most) if fewest == most else f"{fewest} to {most}"
    return Rule(
        f"a list of {count}, each {rule.valid}",
        lambda v: isinstance(v, tuple) and fewest <= len(v) <= most and all(map(rule.accepts, v)),
    )


def either(first: Rule, second: Rule) -> Rule:
    return Rule(
        f"{first.valid}; or {second.valid}", lambda v: first.accepts(v) or second.accepts(v)
    )


def setting(default: Any, rule: Rule) -> Any:
    """Declare a field of a `Settings`. One whose default is None may be left out."""
    return field(default=default, metadata={"rule": rule})


def check(key: str, value: object, rule: Rule) -> None:
    if not rule.accepts(value):
        shown = list(value) if isinstance(value, tuple) else value
        given = "missing" if shown in (None, []) else shortened(shown)
        raise InvalidInputError(f"{key} is {given}. Give {rule.valid}.")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every error raised while one is made starts with the key at fault."""

    def __post_init__(self) -> None:
        for item in fields(self):
            value = plain(getattr(self, item.name))
            object.__setattr__(self, item.name, value)
            if "rule" in item.metadata and not (value is None and item.default is None):
                check(item.name, value, item.metadata["rule"])


def from_table(kind: type[T], table: object, section: str) -> T:
    """Make the dataclass `kind` from a section of a study file."""
    if not isinstance(table, Mapping):
        raise InvalidInputError(f"{section} must be a section: write [{section}] above its keys.")
    refuse_unknown(table, keys_of(kind), f"[{section}]")
    try:
        return kind(**table)
    except InvalidInputError as error:
        raise InvalidInputError(f"[{section}] {error}") from None


def keys_of(kind: Any) -> list[str]:
    return [item.name for item in fields(kind) if item.default is not MISSING]


def refuse_unknown(table: Mapping[str, object], keys: list[str], place: str) -> None:
    for key in table:
        if key not in keys:
            near = get_close_matches(key.lower(), keys, 1, 0.7)
            hint = f" Did you mean {near[0]}?" if near else ""
            raise InvalidInputError(
                f"{place} takes no key {shortened(key)}.{hint} Its keys are: {', '.join(keys)}."
            )


def plain(value: object) -> object:
    """Turn arrays and lists into tuples of Python's own numbers, which a record can hold."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return tuple(map(plain, value)) if isinstance(value, list | tuple | range) else value
