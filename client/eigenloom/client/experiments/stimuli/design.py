"""What a set is to hold, before any picture is made."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from eigenloom.arrays import Floats
from eigenloom.client import Tone
from eigenloom.errors import InvalidInputError

MOST_STIMULI = 1_000_000

Conditions: TypeAlias = Mapping[str, str | float | None]


@dataclass(frozen=True)
class Stimulus:
    name: str
    weights: Floats  # (rank,)
    conditions: Conditions = field(default_factory=dict)  # its own columns of conditions.csv


@dataclass(frozen=True)
class Design:
    """`stimuli` gives the same `count` stimuli at each call, so that none need be kept."""

    kind: str
    model_hash: str
    count: int
    stimuli: Callable[[], Iterable[Stimulus]]
    settings: Mapping[str, Any] = field(default_factory=dict)  # for the manifest
    tone: Tone = "natural"
    seed: int | None = None
    columns: int | None = None  # of the contact sheet, where the stimuli form a grid
    title: str | None = None  # of the contact sheet; by default, the kind

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MOST_STIMULI:
            raise InvalidInputError(
                f"This set would hold {self.count:,} stimuli. A set holds 1 to {MOST_STIMULI:,}."
            )
