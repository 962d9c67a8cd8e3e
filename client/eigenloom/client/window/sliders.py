"""A slider is a line in weight space, with the numbers that a person reads along it."""

from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model
from eigenloom.errors import InvalidInputError

SLIDERS_PER_PAGE = 80
SPAN_SD = 3.0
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


@dataclass(frozen=True, eq=False)
class Slider:
    """A value is a distance along `direction`, in the model's own units."""

    label: str
    title: str
    note: str
    direction: Floats  # (rank,), of unit length
    average: float
    deviation: float
    scale: float  # what a value is multiplied by where a person reads it

    def span(self, value: float, widened: Span | None = None) -> Span:
        """Return ends that hold `value`. Once widened they stay so, or the knob would jump."""
        # The average can be so much larger than the SD that adding the two changes nothing.
        reach = max(SPAN_SD * self.deviation, abs(self.average) * 1e-6)
        return (widened or Span(self.average - reach, self.average + reach)).holding(value)

    def value(self, weights: Floats) -> float:
        return float(weights.dot(self.direction))

    def with_value(self, weights: Floats, value: float) -> Floats:
        """Return (rank,) `weights`, moved along the line until this slider reads `value`."""
        # Two steps, so that a huge earlier value leaves no rounding error in a small one.
        at_zero: Floats = weights - self.value(weights) * self.direction
        return at_zero + value * self.direction

    def in_sd(self, value: float) -> float:
        return (value - self.average) / self.deviation

    def parse(self, text: str, *, in_sd: bool) -> float:
        """Return the value of a typed number. One that ends in "sd" is in SD in any case."""
        typed = text.strip().lower().replace("−", "-")
        try:
            number = float(typed.removesuffix("sd"))
        except ValueError:
            raise InvalidInputError(
                f"“{text}” is not a number. Type one such as -12.5, or 2 sd."
            ) from None
        if in_sd or typed.endswith("sd"):
            value = self.average + number * self.deviation
        else:
            value = number / self.scale
        if not abs(value) <= LARGEST_VALUE:
            raise InvalidInputError(
                f"“{text}” is out of range: a weight is finite, and within ±{LARGEST_VALUE:g}."
            )
        return value


def eigenvector_slider(model: Model, index: int) -> Slider:
    direction = np.zeros(model.rank)
    direction[index] = 1
    eigenvalue = model.eigenvalues[index]
    return Slider(
        label=str(index + 1),
        title=f"Eigenvector {index + 1}",
        note=f"Eigenvalue {eigenvalue:{',.0f' if eigenvalue >= 1000 else '.4g'}}",
        direction=direction,
        average=float(model.average[index]),
        deviation=float(model.deviations[index]),
        scale=model.slider_scale,
    )
