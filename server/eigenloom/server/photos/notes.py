"""Naming many things in one sentence for the user."""

from collections.abc import Sequence

_MOST_NAMED = 50


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def note(heading: str, names: Sequence[str]) -> list[str]:
    """Return the sentence that lists `names`, or no sentence where there are none."""
    return [f"{heading}: {listed(names)}."] if names else []
