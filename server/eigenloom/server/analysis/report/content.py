"""What a report says and shows, apart from how it is drawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum

from eigenloom.arrays import Floats, Pixels
from eigenloom.server.analysis.intervals import Estimate

PAPER = "The paper"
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


@dataclass(frozen=True)
class Finding:
    source: str
    claim: str
    verdict: Verdict
    result: str  # what these faces show, in words made from the figures
    cases: Mapping[str, Verdict] = field(default_factory=dict)  # the parts of the claim, by name

    @classmethod
    def of_cases(
        cls, source: str, claim: str, cases: Mapping[str, Verdict], result: str
    ) -> "Finding":
        """Judge a claim by its cases: it holds in part if only some of them hold."""
        verdicts = set(cases.values())
        verdict = Verdict.IN_PART if Verdict.HOLDS in verdicts else Verdict.UNCLEAR
        return cls(source, claim, verdicts.pop() if len(verdicts) == 1 else verdict, result, cases)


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
    percent_x: bool = False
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
