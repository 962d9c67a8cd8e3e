"""What a report says and shows, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.analysis.intervals import Estimate

PAPER = "O'Toole and Thompson"
ARTICLE = "The article"


class Verdict(Enum):
    HOLDS = "Holds"
    IN_PART = "Holds in part"
    UNCLEAR = "Unclear"
    FAILS = "Does not hold"

    @classmethod
    def above(cls, measured: Estimate, bar: float) -> "Verdict":
        """Judge the claim that something exceeds `bar`. Only a whole interval decides."""
        if measured.low > bar:
            return cls.HOLDS
        return cls.FAILS if measured.high <= bar else cls.UNCLEAR

    @classmethod
    def together(cls, verdicts: Sequence["Verdict"]) -> "Verdict":
        """Judge a claim that has several cases."""
        if len(set(verdicts)) == 1:
            return verdicts[0]
        return cls.IN_PART if {cls.HOLDS, cls.IN_PART} & set(verdicts) else cls.UNCLEAR


@dataclass(frozen=True)
class Finding:
    source: str
    claim: str
    verdict: Verdict
    result: str  # what these faces show, in words made from the figures


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[Estimate]


@dataclass(frozen=True)
class Panel:
    title: str  # what the vertical axis measures
    x_label: str
    series: Sequence[Series]
    ticks: Sequence[str] = ()  # where given, x counts these from 0
    joined: bool = True
    log_x: bool = False
    log_y: bool = False
    percent: bool = False
    level: float | None = None  # a dashed line, such as chance


@dataclass(frozen=True)
class Chart:
    caption: str
    panels: Sequence[Panel]


@dataclass(frozen=True, eq=False)
class Strip:
    """A row of (H, W[, 3]) pictures in grey levels, each with the words beneath it."""

    name: str
    pictures: Sequence[Pixels | Floats]
    captions: Sequence[str]


@dataclass(frozen=True)
class Gallery:
    caption: str
    strips: Sequence[Strip]
    headings: Sequence[str] = ()  # above the columns


@dataclass(frozen=True)
class Table:
    columns: dict[str, str]  # a heading -> how its cells are formatted
    rows: Sequence[Sequence[str | float | Estimate | None]]


@dataclass(frozen=True)
class Result:
    """What one section measured."""

    method: str = ""
    findings: Sequence[Finding] = ()
    figures: Sequence[Chart | Gallery] = ()
    table: Table | None = None
    needs: Sequence[str] = ()  # what is missing for the rest of the section


@dataclass(frozen=True)
class Section:
    key: str  # its anchor, and the stem of its CSV file
    title: str
    idea: str  # for a reader who is new to it
    result: Result
