"""The line through two faces."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenloom.arrays import Floats
from eigenloom.client.window.state.groups import Group
from eigenloom.client.window.state.sliders import LineSlider, morph_slider

HALFWAY = 0.5


@dataclass(frozen=True, eq=False)
class Morph:
    """A share is 0 at `start` and 1 at `end`. Each group of weights has its own."""

    start: Floats  # (rank,)
    end: Floats  # (rank,)
    from_average: bool
    sliders: Sequence[LineSlider]  # one for all the weights, then one for each named group

    @property
    def groups(self) -> Sequence[LineSlider]:
        return self.sliders[1:] or self.sliders

    def shares(self, weights: Floats) -> list[float]:
        return [slider.in_sd(slider.value(weights)) for slider in self.groups]

    def at(self, shares: Sequence[float]) -> Floats:
        """Return the (rank,) weights with each group at its share."""
        weights = self.start
        for slider, share in zip(self.groups, shares, strict=True):
            weights = weights + share * slider.deviation * slider.direction
        return weights

    def kind(self, share: float) -> str:
        if 0 <= share <= 1:
            return "morph"
        if not self.from_average:
            return "exaggerated"
        return "caricature" if share > 1 else "anti-face"

    def describe(self, weights: Floats) -> str:
        shares = [round(share, 2) + 0.0 for share in self.shares(weights)]
        names = [slider.label for slider in self.groups]
        if len(set(shares)) == 1:
            names, shares = [self.kind(shares[0])], shares[:1]
        parts = (f"{name} {share:.0%}" for name, share in zip(names, shares, strict=True))
        return " · ".join(parts).replace(" -", " −")


def morph_between(start: Floats, end: Floats, from_average: bool, parts: Sequence[Group]) -> Morph:
    return Morph(start, end, from_average, [morph_slider(start, end, part) for part in parts])
