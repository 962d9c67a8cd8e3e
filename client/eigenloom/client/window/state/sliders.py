"""A slider is a line in weight space, with the numbers that a person reads along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Axis, Model
from eigenloom.client.window.state.groups import Group, place_in_group
from eigenloom.errors import InvalidInputError

SLIDERS_PER_PAGE = 80
AXES_PER_PAGE = 6
SPAN_SD = 3.0
MORPH_REACH = (-1.0, 2.0)
LARGEST_VALUE = 1e30  # weights travel as float32, and their sums must stay finite


@dataclass(frozen=True)
class Span:
    """The values at the two ends of a slider."""

    low: float
    high: float

    def share(self, value: float) -> float:
        """Return where `value` lies: 0 at the low end and 1 at the high end."""
        return (value - self.low) / (self.high - self.low)

    def value(self, share: float) -> float:
        """Return the value at `share` of the way along, stopping at the ends."""
        return self.low + min(max(share, 0.0), 1.0) * (self.high - self.low)

    def holding(self, value: float) -> "Span":
        return Span(min(self.low, value), max(self.high, value))


@dataclass(frozen=True, eq=False, kw_only=True)
class Slider:
    """A value is a distance along `direction`, in the model's own units."""

    label: str
    title: str  # no two sliders share one
    note: str = ""
    direction: Floats  # (rank,), of unit length
    average: float
    deviation: float
    scale: float = 1.0  # what a weight is multiplied by where a person reads it
    unit: Literal["weight", "sd", "%"] = "weight"  # 100% is one `deviation`
    reach: tuple[float, float] = (-SPAN_SD, SPAN_SD)  # its ends, in SD
    room: float = 0.0  # the SD to leave beyond the chosen face, whichever side it is on

    def span(self, value: float, preset: float, widened: Span | None = None) -> Span:
        """Return ends that hold `value`. Once widened they stay so, or the knob would jump."""
        if widened:
            return widened.holding(value)
        # The average can be so much larger than the SD that adding the two changes nothing.
        step = max(self.deviation, abs(self.average) * 1e-6)
        spare = abs(self.in_sd(preset)) + self.room if self.room else 0.0
        low, high = min(self.reach[0], -spare), max(self.reach[1], spare)
        return Span(self.average + low * step, self.average + high * step).holding(value)

    def value(self, weights: Floats) -> float:
        return float(weights.dot(self.direction))

    def with_value(self, weights: Floats, value: float) -> Floats:
        """Return (rank,) `weights`, moved along the line until this slider reads `value`."""
        # Two steps, so that a huge earlier value leaves no rounding error in a small one.
        at_zero: Floats = weights - self.value(weights) * self.direction
        return at_zero + value * self.direction

    def in_sd(self, value: float) -> float:
        return (value - self.average) / self.deviation

    def from_sd(self, sd: float) -> float:
        return self.average + sd * self.deviation

    def reading(self, value: float, *, in_sd: bool) -> float:
        """Return the number that a person reads, and would type."""
        if self.unit == "weight" and not in_sd:
            return value * self.scale
        return round(self.in_sd(value), 4) * (100 if self.unit == "%" else 1) + 0.0

    def parse(self, text: str, *, in_sd: bool) -> float:
        """Return the value of a typed number. One that ends in "sd" is in SD in any case."""
        typed = text.strip().lower().replace("−", "-")
        try:
            number = float(typed.removesuffix("%" if self.unit == "%" else "sd"))
        except ValueError:
            example = "50, or 150%" if self.unit == "%" else "-12.5, or 2 sd"
            raise InvalidInputError(
                f"“{text}” is not a number. Type one such as {example}."
            ) from None
        if self.unit == "%":
            value = self.from_sd(number / 100)
        elif in_sd or self.unit == "sd" or typed.endswith("sd"):
            value = self.from_sd(number)
        else:
            value = number / self.scale
        if not abs(value) <= LARGEST_VALUE:
            raise InvalidInputError(
                f"“{text}” is out of range: a weight is finite, and within ±{LARGEST_VALUE:g}."
            )
        return value


@dataclass(frozen=True, eq=False, kw_only=True)
class _WeightSlider(Slider):
    """A slider of one eigenvector, which is read without a product: a frame reads 80."""

    index: int

    def value(self, weights: Floats) -> float:
        return float(weights[self.index])


@dataclass(frozen=True, eq=False, kw_only=True)
class LineSlider(Slider):
    """A slider that runs through a face of its own: an axis, or a morph."""

    origin: Floats  # (rank,), where it reads 0
    low: str = ""
    high: str = ""

    def at(self, sd: float) -> Floats:
        return self.origin + sd * self.deviation * self.direction


def axis_slider(axis: Axis, part: Group) -> LineSlider:
    direction, length = _unit(part.of(axis.direction))
    return LineSlider(
        label=axis.name,
        title=f"Axis {axis.name}, {part.name}",
        direction=direction,
        average=float(axis.centre @ direction),
        deviation=length,
        unit="sd",
        # A weak axis is short, so that real faces lie far along it.
        room=2.0,
        origin=axis.centre,
        low=axis.low,
        high=axis.high,
    )


def morph_slider(start: Floats, end: Floats, part: Group) -> LineSlider:
    direction, length = _unit(part.of(end - start))
    return LineSlider(
        label=part.name,
        title=f"Morph {part.name}",
        direction=direction,
        average=float(start @ direction),
        deviation=length,
        unit="%",
        reach=MORPH_REACH,
        origin=start,
    )


def _unit(change: Floats) -> tuple[Floats, float]:
    """Return a direction and a length. No change has no direction, and moves nothing."""
    length = float(np.linalg.norm(change)) or 1.0
    return change / length, length


def eigenvector_slider(model: Model, groups: Sequence[Group], index: int) -> Slider:
    direction = np.zeros(model.rank)
    direction[index] = 1
    eigenvalue, place = model.eigenvalues[index], place_in_group(groups, index)
    return _WeightSlider(
        index=index,
        label=str(index + 1),
        title=f"Eigenvector {index + 1}" + (place and f" · {place}"),
        note=f"Eigenvalue {eigenvalue:{',.0f' if eigenvalue >= 1000 else '.4g'}}",
        direction=direction,
        average=float(model.average[index]),
        deviation=float(model.deviations[index]),
        scale=model.slider_scale,
    )
