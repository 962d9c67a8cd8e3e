"""The work in the window, and its history."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from eigenloom.client import Axis, Model
from eigenloom.client.window.state.choices import AVERAGE, Choices, Mode, View
from eigenloom.client.window.state.examinations import Examination
from eigenloom.client.window.state.faces import CANVASES, Face, average_face, morphed_face
from eigenloom.client.window.state.groups import groups_of, parts_of
from eigenloom.client.window.state.morphs import HALFWAY, Morph, morph_between
from eigenloom.client.window.state.sliders import (
    AXES_PER_PAGE,
    SLIDERS_PER_PAGE,
    LineSlider,
    Slider,
    axis_slider,
    eigenvector_slider,
)

UNDO_STEPS = 500


@dataclass(frozen=True)
class Desk:
    """All that undo brings back."""

    faces: tuple[Face, ...]  # one for each canvas
    active: int = 0  # the canvas whose weights the sliders show; always checked
    checked: frozenset[int] = frozenset({0})
    draft: Face | None = None  # what the sliders hold while it waits for Display


class State:
    """One model's canvases, sliders and settings.

    A slider's index is its eigenvector's. The axes follow those, and the morph's run down from -1.
    """

    def __init__(self, model: Model, faces: Sequence[Face], active: int = 0) -> None:
        self.model = model
        self.desk = Desk(tuple(faces), active, frozenset({active}))
        self.live = True
        self.in_sd = False
        self.mode = Mode.FULL
        self.view = View.WEIGHTS
        self.parts, self.groups = parts_of(model), groups_of(model)
        self.page_size = SLIDERS_PER_PAGE // len(self.groups)  # of each group's sliders
        self.choices = Choices({"across": 0, "up": min(1, model.rank - 1)})
        self.axis_labels: list[str] = []  # once they have been asked for
        self.axes: dict[int, Axis] = {}  # those that have arrived, by their place in the labels
        self.first_thumbnail = 0
        self.pan = (0.5, 0.5)  # where monochrome canvases look, as shares of what is out of view
        self._past: deque[Desk] = deque(maxlen=UNDO_STEPS)
        self._future: list[Desk] = []
        self._run: Hashable = None
        self._sliders: dict[int, Slider] = {}
        self._axis_sliders: dict[tuple[int, int], LineSlider] = {}
        self._pages = dict.fromkeys(View, 0)
        self._average = average_face(model)
        self._morph: Morph | None = None

    @property
    def face(self) -> Face:
        """The face that the sliders show."""
        return self.desk.draft or self.desk.faces[self.desk.active]

    @property
    def visible(self) -> range:
        """The canvases on screen: all, or in monochrome the active one and its neighbour."""
        if self.mode is not Mode.MONOCHROME:
            return range(CANVASES)
        first = min(self.desk.active // 2 * 2, CANVASES - 2)
        return range(first, first + 2)

    @property
    def targets(self) -> list[int]:
        """The canvases that a change goes to: never one that cannot be seen."""
        return [canvas for canvas in self.visible if canvas in self.desk.checked]

    @property
    def page(self) -> int:
        return self._pages[self.view]

    @property
    def pages(self) -> int:
        if self.view is View.WEIGHTS:
            return -(-max(len(group.indices) for group in self.groups) // self.page_size)
        return max(-(-len(self.axis_labels) // AXES_PER_PAGE), 1) if self.view is View.AXES else 1

    @property
    def page_weights(self) -> list[range]:
        """The indices of each group's sliders on the page of weights."""
        first = self._pages[View.WEIGHTS] * self.page_size
        return [group.indices[first : first + self.page_size] for group in self.groups]

    @property
    def page_axes(self) -> range:
        first = self._pages[View.AXES] * AXES_PER_PAGE
        return range(len(self.axis_labels))[first : first + AXES_PER_PAGE]

    @property
    def page_sliders(self) -> list[int]:
        """The indices of the sliders on screen."""
        match self.view:
            case View.WEIGHTS:
                return [index for indices in self.page_weights for index in indices]
            case View.AXES:
                return [self.model.rank + n for n in self.page_axes if n in self.axes]
            case View.MORPH:
                return [-1 - n for n, line in enumerate(self.morph.sliders) if line.direction.any()]
        return []

    @property
    def ends(self) -> tuple[Face, Face]:
        """The faces that the morph runs between."""
        faces, roles = (*self.desk.faces, self._average), self.choices.roles
        return faces[roles["start"]], faces[roles["end"]]

    @property
    def morph(self) -> Morph:
        start, end = (face.weights for face in self.ends)
        for morph in (self._result.morph, self._morph):
            if morph and morph.start is start and morph.end is end:
                return morph
        average = self.choices.roles["start"] == AVERAGE or (start == self._average.weights).all()
        self._morph = morph_between(start, end, bool(average), self.parts)
        return self._morph

    @property
    def morphed(self) -> Face:
        """The face that the morph's sliders show. They keep their places when an end changes."""
        face, morph = self._result, self.morph
        if face.morph is morph:
            return face
        shares = face.morph.shares(face.preset) if face.morph else [HALFWAY] * len(self.groups)
        return morphed_face(morph, *self.ends, shares)

    @property
    def _result(self) -> Face:
        result = self.choices.roles["result"]
        return self.face if result == self.desk.active else self.desk.faces[result]

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def slider(self, index: int, part: int | None = None) -> Slider:
        """Return a slider. An axis acts on one of `parts`: by default, the chosen one."""
        if index < 0:
            return self.morph.sliders[-1 - index]
        if index >= self.model.rank:
            part = self.choices.part if part is None else part
            return self.axis_slider(index - self.model.rank, part)
        if index not in self._sliders:
            if len(self._sliders) > 2 * SLIDERS_PER_PAGE:
                self._sliders.clear()  # all the directions of a large model are rank squared
            self._sliders[index] = eigenvector_slider(self.model, self.groups, index)
        return self._sliders[index]

    def axis_slider(self, n: int, part: int) -> LineSlider:
        if (n, part) not in self._axis_sliders:
            self._axis_sliders[n, part] = axis_slider(self.axes[n], self.parts[part])
        return self._axis_sliders[n, part]

    def turn_to(self, page: int) -> None:
        self._pages[self.view] = min(max(page, 0), self.pages - 1)

    def turn_to_slider(self, index: int) -> None:
        """Bring up the page of weights that an eigenvector is on."""
        group = next(group for group in self.groups if index in group.indices)
        self._pages[View.WEIGHTS] = (index - group.indices.start) // self.page_size

    def scroll_to(self, first: int, room: int) -> None:
        """Start a strip that has `room` for so many thumbnails at the face with index `first`."""
        self.first_thumbnail = max(min(first, len(self.model.faces) - room), 0)

    def select(self, canvas: int) -> None:
        self.desk = replace(self.desk, active=canvas, checked=frozenset({canvas}))
        self.end_run()

    def toggle(self, canvas: int) -> None:
        """Check or uncheck a canvas. The last one stays checked."""
        checked = set(self.targets) ^ {canvas}
        if checked:
            active = self.desk.active if self.desk.active in checked else min(checked)
            self.desk = replace(self.desk, active=active, checked=frozenset(checked))
        self.end_run()

    def change(
        self,
        change: Callable[[Face], Face],
        *,
        targets: Sequence[int] | None = None,
        run: Hashable = None,
    ) -> None:
        """Change each checked canvas, or with live updating off only the sliders.

        Changes in a row that share a `run` are undone as one.
        """
        if self.live:
            self.place({n: change(self.desk.faces[n]) for n in targets or self.targets}, run)
        elif (draft := change(self.face)) is not self.face:
            self._commit(replace(self.desk, draft=draft), run)

    def place(self, faces: dict[int, Face], run: Hashable = None) -> None:
        """Put faces on canvases now, whether or not updating is live."""
        placed = tuple(faces.get(n, face) for n, face in enumerate(self.desk.faces))
        self._commit(replace(self.desk, faces=placed, draft=None), run)

    def slide(self, slider: Slider, value: float, run: Hashable = None) -> None:
        """Move a slider to `value`. Other checked canvases move by the same amount."""
        lead = self.face
        step = value - slider.value(lead.weights)

        def move(face: Face) -> Face:
            own = value if face is lead else slider.value(face.weights) + step
            return face.with_value(slider, own)

        self.change(move, run=run)

    def show_morph(self, shares: Sequence[float] | None = None, run: Hashable = None) -> None:
        """Work on the morph's canvas, with each group at a share or where the sliders have it."""
        face = morphed_face(self.morph, *self.ends, shares) if shares else self.morphed
        result = self.choices.roles["result"]
        if self.desk.checked != {result}:
            self.select(result)
        self.change(lambda _: face, run=run)

    def show_photograph(self, photograph: Examination, targets: Sequence[int] = ()) -> None:
        """Bring up a photograph's view, and put its reconstruction on any `targets`."""
        self.choices.photograph, self.view = photograph, View.PHOTOGRAPH
        if targets:
            self.change(lambda _: photograph.face, targets=targets)

    def display(self) -> None:
        """Send the sliders' face to every checked canvas."""
        self.place(dict.fromkeys(self.targets, self.face))

    def set_live(self, live: bool) -> None:
        self.live = live
        if live and self.desk.draft:
            self.display()

    def end_run(self) -> None:
        self._run = None

    def undo(self) -> None:
        if self._past:
            self._future.append(self.desk)
            self._restore(self._past.pop())

    def redo(self) -> None:
        if self._future:
            self._past.append(self.desk)
            self._restore(self._future.pop())

    def _restore(self, desk: Desk) -> None:
        self.desk = desk
        self.live = self.live and desk.draft is None
        self.end_run()

    def _commit(self, desk: Desk, run: Hashable) -> None:
        if desk == self.desk:
            return
        if run is None or run != self._run:
            self._past.append(self.desk)
        self.desk, self._run = desk, run
        self._future.clear()
