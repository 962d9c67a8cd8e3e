"""The lines of the benchmark's tables."""

from collections import defaultdict
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """One figure. With a peer, the target is for how many times better; else for the figure."""

    measure: str
    case: object
    ours: float
    unit: str
    peer_name: str = ""
    peer: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    more_is_better: bool = False
    floor: bool = False  # the peer is a floor, and the ratio is how many times it we take

    @property
    def ratio(self):
        if self.peer is None:
            return None
        inverse = self.more_is_better or self.floor
        return self.ours / self.peer if inverse else self.peer / self.ours

    @property
    def judged(self):
        return self.ours if self.peer is None else self.ratio

    def cells(self):
        judged = self.judged
        unit = f" {self.unit}" if self.peer is None else "x"
        target, met = "", True
        if self.at_least is not None:
            target, met = f"≥ {self.at_least:,g}{unit}", judged >= self.at_least
        if self.at_most is not None:
            target, met = f"≤ {self.at_most:,g}{unit}", judged <= self.at_most
        return [
            self.measure,
            str(self.case),
            f"{_figure(self.ours)} {self.unit}",
            "" if self.peer is None else f"{self.peer_name}: {_figure(self.peer)}",
            "" if self.peer is None else f"{_figure(self.ratio)}x{' the floor' * self.floor}",
            target + ("" if met else " **missed**"),
        ]


HEADINGS = ["Measure", "Case", "Eigenloom", "Peer or floor", "Ratio", "Target"]


WORST_HEADINGS = ["Measure", "Cases met", "Worst case", "Eigenloom", "Floor", "Ratio", "Target"]


def worst_of_each(rows):
    """Yield cells for each measure's case that is furthest over, or nearest to, its upper limit."""
    measures = defaultdict(list)
    for row in rows:
        if row.at_most is not None:
            measures[row.measure].append(row)
    for cases in measures.values():
        measure, *cells = max(cases, key=lambda row: row.judged / row.at_most).cells()
        met = sum(row.judged <= row.at_most for row in cases)
        yield [measure, f"{met} of {len(cases)}", *cells]


def markdown(cells):
    return f"| {' | '.join(cells)} |"


def _figure(value):
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
