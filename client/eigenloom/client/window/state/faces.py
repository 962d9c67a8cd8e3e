"""What a canvas holds: weights, where they came from, and the caption that says so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model, Tone
from eigenloom.client.window.state.groups import groups_of, place_in_group
from eigenloom.client.window.state.morphs import Morph
from eigenloom.client.window.state.sliders import Slider, Span

CANVASES = 5


@dataclass(frozen=True, eq=False)
class Face:
    """Never changed in place, so that undo keeps old ones and `is` finds what is new."""

    title: str
    note: str
    weights: Floats  # (rank,) float64
    preset: Floats  # (rank,) the weights as they were chosen
    tone: Tone = "natural"
    number: int | None = None  # where it is one of the model's faces
    eigenvector: int | None = None  # where it is an eigenvector
    edited: bool = False
    subset: str = ""
    left_out: Floats | None = None  # (rank,) the weights that the subset set to 0
    spans: Mapping[str, Span] = field(default_factory=dict)  # of the sliders moved, by title
    morph: Morph | None = None  # where it was made by one

    @property
    def caption(self) -> tuple[str, str]:
        """A heading, and a line that leads with all that sets it apart from the chosen face."""
        notes = (
            self.subset and f"only {self.subset}",
            "stretched" if self.tone == "stretch" else "",
            self.note,
        )
        return self.title + (", edited" if self.edited else ""), " · ".join(filter(None, notes))

    def caption_with_edits(self, model: Model) -> tuple[str, str]:
        """The caption, with where one or two moved sliders stand."""
        if not self.edited:
            return self.caption
        moved = np.flatnonzero(self.weights != _only(model, self.subset, self.preset))
        if not (1 <= len(moved) <= 2 and model.deviations[moved].all()):
            return self.caption
        places = np.round((self.weights - model.average)[moved] / model.deviations[moved], 2) + 0.0
        edits = (f"{at + 1} at {sd:+g} SD" for at, sd in zip(moved, places, strict=True))
        notes = [", ".join(edits).replace("-", "−")]
        if self.number or self.morph:  # the other notes describe weights that have now changed
            notes.append(self.note)
        return replace(self, note=" · ".join(notes)).caption

    def span(self, slider: Slider) -> Span:
        values = slider.value(self.weights), slider.value(self.preset)
        return slider.span(*values, self.spans.get(slider.title))

    def with_value(self, slider: Slider, value: float) -> "Face":
        if value == slider.value(self.weights):
            return self
        weights = slider.with_value(self.weights, value)
        spans = {**self.spans, slider.title: self.span(slider).holding(value)}
        if not (self.morph and slider in self.morph.sliders):
            return replace(self, weights=weights, edited=True, spans=spans)
        # Every place on its own morph is a chosen face, not an edited one.
        preset = slider.with_value(self.preset, value)
        note = self.morph.describe(preset)
        return replace(self, weights=weights, preset=preset, note=note, spans=spans)

    def with_values(self, sliders: Sequence[Slider], values: Sequence[float]) -> "Face":
        """Make the least change after which sliders read `values`. Axes need not be square."""
        directions = np.array([slider.direction for slider in sliders])
        steps = np.subtract(values, directions @ self.weights)
        change = np.linalg.pinv(directions, 1e-6) @ steps
        return replace(self, weights=self.weights + change, edited=True) if steps.any() else self

    def with_subset(self, model: Model, text: str) -> "Face":
        """Keep only the listed eigenvectors, or all for no text. An earlier subset is lifted."""
        whole = self.weights
        if self.left_out is not None:
            whole = np.where(whole == 0, self.left_out, whole)
        kept = _only(model, text, whole)
        return replace(self, weights=kept, subset=text, left_out=whole - kept)

    def with_tone(self, tone: Tone) -> "Face":
        return self if tone == self.tone else replace(self, tone=tone)

    def reset(self) -> "Face":
        if not (self.edited or self.subset):
            return self
        return replace(self, weights=self.preset, edited=False, subset="", left_out=None, spans={})


def _only(model: Model, subset: str, weights: Floats) -> Floats:
    """As `Model.subset`, but to every digit, and with all kept for no text."""
    return np.where(model.subset(np.ones(model.rank), subset), weights, 0) if subset else weights


def chosen(title: str, note: str, weights: Floats, tone: Tone = "natural") -> Face:
    preset = np.array(weights, np.float64)
    return Face(title, note, preset, preset, tone)


def describe_face(model: Model, number: int) -> str:
    return f"{'learned' if model.learned[number - 1] else 'novel'} · {model.faces[number - 1]}"


def numbered_face(model: Model, number: int, profile: Floats) -> Face:
    return replace(chosen(f"Face {number}", describe_face(model, number), profile), number=number)


def eigenvector_face(model: Model, number: int) -> Face:
    weights = model.eigenvector(number)
    note = place_in_group(groups_of(model), number - 1) or "weight 100, others 0"
    face = chosen(f"Eigenvector {number}", note, weights, "stretch")
    return replace(face, eigenvector=number)


def average_face(model: Model) -> Face:
    return chosen("Average face", f"of {len(model.faces):,} faces", model.average)


def random_face(model: Model) -> Face:
    return chosen("Random face", "no one in the set", model.random())


def morphed_face(morph: Morph, start: Face, end: Face, shares: Sequence[float]) -> Face:
    weights, tone = morph.at(shares), start.tone if start.tone == end.tone else "natural"
    face = chosen(f"{start.caption[0]} to {end.caption[0]}", morph.describe(weights), weights, tone)
    return replace(face, morph=morph)
