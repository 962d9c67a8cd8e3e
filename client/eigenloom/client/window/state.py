"""The work in the window, and its history. No screen, socket or clock."""

from collections import deque
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from eigenloom.client import Model
from eigenloom.client.window.faces import CANVASES, Face
from eigenloom.client.window.sliders import SLIDERS_PER_PAGE, Slider, eigenvector_slider

UNDO_STEPS = 500


class Mode(Enum):
    """How pictures are put on the screen. The weights and saved files are the same in each."""

    FULL = "Full"
    LEVELS = "16 levels"
    MONOCHROME = "Monochrome"


@dataclass(frozen=True)
class Desk:
    """All that undo brings back."""

    faces: tuple[Face, ...]  # one for each canvas
    active: int = 0  # the canvas whose weights the sliders show; always checked
    checked: frozenset[int] = frozenset({0})
    draft: Face | None = None  # what the sliders hold while it waits for Display


class State:
    """One model's canvases, sliders and settings."""

    def __init__(self, model: Model, faces: Sequence[Face], active: int = 0) -> None:
        self.model = model
        self.desk = Desk(tuple(faces), active, frozenset({active}))
        self.live = True
        self.in_sd = False
        self.mode = Mode.FULL
        self.page = 0
        self.first_thumbnail = 0
        self.pan = (0.5, 0.5)  # where monochrome canvases look, as shares of what is out of view
        self._past: deque[Desk] = deque(maxlen=UNDO_STEPS)
        self._future: list[Desk] = []
        self._run: Hashable = None
        self._sliders: dict[int, Slider] = {}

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
    def pages(self) -> int:
        return -(-self.model.rank // SLIDERS_PER_PAGE)

    @property
    def page_sliders(self) -> range:
        first = self.page * SLIDERS_PER_PAGE
        return range(first, min(first + SLIDERS_PER_PAGE, self.model.rank))

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def slider(self, index: int) -> Slider:
        if index not in self._sliders:
            if len(self._sliders) > 2 * SLIDERS_PER_PAGE:
                self._sliders.clear()  # all the directions of a large model are rank squared
            self._sliders[index] = eigenvector_slider(self.model, index)
        return self._sliders[index]

    def turn_to(self, page: int) -> None:
        self.page = min(max(page, 0), self.pages - 1)

    def turn_to_slider(self, index: int) -> None:
        self.turn_to(index // SLIDERS_PER_PAGE)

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
