"""Labels as two groups of faces, and how well a weight tells the groups apart."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Label
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.server.photos.notes import listed
from eigenloom.server.space.science.axes import code_label
from eigenloom.server.space.science.codes import Codes, Marks

FEWEST_PERSONS = 6  # in each group

_SEX = re.compile(r"(?<![a-z])(sex|gender)(?![a-z])", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Contrast:
    """A label's two commonest categories, or its numbers on each side of their median."""

    label: str
    ends: tuple[str, str]
    low: Marks
    high: Marks
    is_category: bool

    @property
    def is_sex(self) -> bool:
        ends = {end.casefold() for end in self.ends}
        return self.is_category and (ends == {"female", "male"} or bool(_SEX.search(self.label)))

    def __str__(self) -> str:
        return f"{self.label} ({self.ends[0]} or {self.ends[1]})"

    def spans(self, learned: Marks) -> bool:
        """Say whether both groups have learned faces and novel ones."""
        return all(
            (group & side).any() for group in (self.low, self.high) for side in (learned, ~learned)
        )

    def accuracy(self, called_high: Marks, among: Marks) -> float:
        """Return the mean of the two groups' accuracies, so that guessing scores a half."""
        return (
            float(called_high[self.high & among].mean() + 1 - called_high[self.low & among].mean())
            / 2
        )

    def thresholds(self, weights: Floats, among: Marks) -> tuple[Floats, Floats]:
        """Cut each column of (n, k) weights where it best parts the groups, among some faces.

        Returns the (k,) accuracies there, and (n, k) margins, which are positive for `high`.
        """
        low, high = self.low & among, self.high & among
        values, votes = weights[low | high], (low / low.sum() - high / high.sum())[low | high]
        order = values.argsort(axis=0)
        ranked = np.take_along_axis(values, order, axis=0)
        # No cut can pass between two copies of a photograph.
        gains = votes[order].cumsum(axis=0)[:-1] * (np.diff(ranked, axis=0) > 1e-12)
        best, columns = np.abs(gains).argmax(axis=0), np.arange(weights.shape[1])
        cuts = (ranked[best, columns] + ranked[best + 1, columns]) / 2
        gain = gains[best, columns]
        return 0.5 + np.abs(gain) / 2, (weights - cuts) * np.sign(gain)


def contrasts_of(
    labels: Mapping[str, Label], persons: Codes, required: Sequence[str] = ()
) -> list[Contrast]:
    """Return the contrast of each label that has one. A `required` label must."""
    for name in required:
        if name not in labels:
            known = f"The labels are {listed(list(labels))}." if labels else "Pass --labels."
            raise NotFoundError(f"--group is {name!r}, which is not a label. {known}")
    contrasts = []
    for name, values in labels.items():
        try:
            contrasts.append(_contrast(name, values, persons))
        except InvalidInputError as error:
            if name in required:
                raise InvalidInputError(f"--group {name} gives no two groups. {error}") from error
    return contrasts


def _contrast(name: str, values: Label, persons: Codes) -> Contrast:
    coding = code_label(name, values, persons)
    kinds = np.unique(coding.values)
    # The cut that parts the faces most evenly, even where many of them tie at the median.
    shares = np.searchsorted(np.sort(coding.values), kinds[:-1], "right") / len(coding.values)
    cut = kinds[np.abs(shares - 0.5).argmin()]
    if coding.two_groups:
        ends = coding.low, coding.high
    elif len(kinds) == 2:
        ends = f"{kinds[0]:g}", f"{kinds[1]:g}"
    else:
        ends = f"up to {cut:.4g}", f"above {cut:.4g}"
    low, high = np.zeros((2, len(persons)), np.bool_)
    low[coding.rows], high[coding.rows] = coding.values <= cut, coding.values > cut
    for end, group in zip(ends, (low, high), strict=True):
        if (size := len(np.unique(persons[group]))) < FEWEST_PERSONS:
            raise InvalidInputError(
                f"A group needs {FEWEST_PERSONS} persons, but {name} is {end!r} for {size}."
            )
    return Contrast(name, ends, low, high, len(kinds) == 2)
