"""What a canvas holds: weights, where they came from, and the caption that says so."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Model, Tone
from eigenloom.client.window.sliders import Slider, Span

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
    spans: Mapping[str, Span] = field(default_factory=dict)  # of the sliders moved, by label

    @property
    def caption(self) -> tuple[str, str]:
        """A heading, and a line that leads with all that sets it apart from the chosen face."""
        notes = (
            self.subset and f"only {self.subset}",
            "stretched" if self.tone == "stretch" else "",
            self.note,
        )
        return self.title + (", edited" if self.edited else ""), " · ".join(filter(None, notes))

    def span(self, slider: Slider) -> Span:
        return slider.span(slider.value(self.weights), self.spans.get(slider.label))

    def with_value(self, slider: Slider, value: float) -> "Face":
        if value == slider.value(self.weights):
            return self
        return replace(
            self,
            weights=slider.with_value(self.weights, value),
            edited=True,
            spans={**self.spans, slider.label: self.span(slider).holding(value)},
        )

    def with_subset(self, model: Model, text: str) -> "Face":
        """Keep only the listed eigenvectors, or all for no text. An earlier subset is lifted."""
        whole = self.weights
        if self.left_out is not None:
            whole = np.where(whole == 0, self.left_out, whole)
        kept = np.where(model.subset(np.ones(model.rank), text), whole, 0) if text else whole
        return replace(self, weights=kept, subset=text, left_out=whole - kept)

    def with_tone(self, tone: Tone) -> "Face":
        return self if tone == self.tone else replace(self, tone=tone)

    def reset(self) -> "Face":
        if not (self.edited or self.subset):
            return self
        return replace(self, weights=self.preset, edited=False, subset="", left_out=None, spans={})


def chosen(title: str, note: str, weights: Floats, tone: Tone = "natural") -> Face:
    preset = np.array(weights, np.float64)
    return Face(title, note, preset, preset, tone)


def describe_face(model: Model, number: int) -> str:
    return f"{'learned' if model.learned[number - 1] else 'novel'} · {model.faces[number - 1]}"


def numbered_face(model: Model, number: int, profile: Floats) -> Face:
    return replace(chosen(f"Face {number}", describe_face(model, number), profile), number=number)


def eigenvector_face(model: Model, number: int) -> Face:
    weights = model.eigenvector(number)
    face = chosen(f"Eigenvector {number}", "weight 100, others 0", weights, "stretch")
    return replace(face, eigenvector=number)


def average_face(model: Model) -> Face:
    return chosen("Average face", f"of {len(model.faces):,} faces", model.average)


def random_face(model: Model) -> Face:
    return chosen("Random face", "no one in the set", model.random())


def figure_faces(model: Model, figure: int) -> tuple[Face, ...]:
    """Return the five faces of the paper's Figure 3, 4 or 5. Figure 3 asks the server.

    The average face fills the canvases that are left over.
    """
    if figure == 3:
        learned = np.flatnonzero(model.learned) + 1
        # Neighbours in number order often show one person.
        numbers = [int(part[0]) for part in np.array_split(learned, CANVASES) if len(part)]
        profiles = model.profiles(numbers)
        faces = [numbered_face(model, *pair) for pair in zip(numbers, profiles, strict=True)]
    else:
        count = min(CANVASES if figure == 4 else 2, model.rank)
        faces = [eigenvector_face(model, number) for number in range(1, count + 1)]
    if figure == 5 and model.rank > 1:
        for sd, text in ((2, "+2"), (-2, "−2")):
            weights = np.zeros(model.rank)
            weights[:2] = model.average[:2]
            weights[1] += sd * model.deviations[1]
            faces.append(chosen("Eigenvectors 1 and 2", f"1 at average, 2 at {text} SD", weights))
    return (*faces, *[average_face(model)] * (CANVASES - len(faces)))
