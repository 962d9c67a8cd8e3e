"""All that the window shows of one model beside its canvases. Each part is fetched on demand."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.client import Axis, EigenloomError, ModelMismatchError
from eigenloom.client.window.plots.face_map import Column, FaceMap, colourings, draw_map
from eigenloom.client.window.remote import photographs, previews
from eigenloom.client.window.remote.enquiry import Enquiry
from eigenloom.client.window.remote.profiles import Profiles
from eigenloom.client.window.remote.worker import Worker
from eigenloom.client.window.state.choices import HIDDEN, NOISE
from eigenloom.client.window.state.examinations import Damage, Examination, Recollection
from eigenloom.client.window.state.sliders import AXES_PER_PAGE, Slider
from eigenloom.client.window.state.work import State

_MapQuestion = tuple[Slider, Slider, str, tuple[int, int], float]


class Enquiries:
    def __init__(
        self, state: State, wake: Callable[[], None], failed: Callable[[str], None]
    ) -> None:
        model = state.model
        self.profiles = Profiles(model)
        self.faces = previews.face_previews(model, self.profiles, wake)
        self.eigenvectors = previews.eigenvector_previews(model, wake)
        self.lines = previews.line_previews(model, wake)
        self.colourings: dict[str, Column] = {}
        self.replaced: ModelMismatchError | None = None  # once the server has another by its name
        self._state = state
        self._worker = worker = Worker(wake, failed)
        self._labels = Enquiry(self._ask_labels, worker, 1)
        self._axes: Enquiry[str, Axis] = Enquiry(model.axis, worker, 4 * AXES_PER_PAGE)
        self._maps = Enquiry(self._ask_map, worker, 4)
        self._recalls = Enquiry(self._ask_recall, worker, 8)
        self._left_out: dict[int, dict[str, int]] = {}
        self._places = lru_cache(maxsize=2)(self._place_faces)

    @property
    def busy(self) -> bool:
        return any(worker.pending for worker in self._workers)

    def update(self, actions: Worker) -> None:
        """Take in what has arrived, and look into any mismatch, here or in the user's `actions`.

        A canvas learns of a replaced model only when it moves, and never of changed labels.
        """
        for worker in self._workers:
            worker.deliver()
        for worker in (*self._workers, actions):
            if worker.mismatched and not self.replaced:
                self._worker.submit(self._ask_replaced, partial(setattr, self, "replaced"))
            worker.mismatched = False

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def axis_labels(self) -> list[str] | EigenloomError | None:
        answer, state = self._labels.get(None), self._state
        if not isinstance(answer, tuple):
            return answer
        state.axis_labels, self.colourings = answer
        state.choices.colour = state.choices.colour or next(iter(self.colourings))
        return state.axis_labels

    def axis(self, n: int) -> Axis | EigenloomError | None:
        """Return the axis of the nth of `axis_labels`. Once it has come, it has a slider."""
        state = self._state
        answer = state.axes.get(n) or self._axes.get(state.axis_labels[n])
        if isinstance(answer, Axis):
            state.axes[n] = answer
        return answer

    def left_out(self, n: int) -> dict[str, int]:
        """Count the faces of each category that is at neither end of an axis that has come."""
        if n not in self._left_out:
            axis, column = self._state.axes[n], self.colourings[self._state.axis_labels[n]]
            counts = Counter(value for value in column if isinstance(value, str)).most_common()
            self._left_out[n] = {
                name: count for name, count in counts if name not in (axis.low, axis.high)
            }
        return self._left_out[n]

    def face_map(self, size: tuple[int, int], scale: float) -> FaceMap | EigenloomError | None:
        state = self._state
        if not isinstance(labels := self.axis_labels(), list):
            return labels
        for index in state.choices.plane.values():
            n = index - state.model.rank
            if n >= 0 and not isinstance(axis := self.axis(n), Axis):
                return axis
        across, up = (state.slider(index, part=0) for index in state.choices.plane.values())
        return self._maps.get((across, up, str(state.choices.colour), size, scale))

    @property
    def damage(self) -> Damage:
        choices = self._state.choices
        return Damage(HIDDEN[choices.hidden], NOISE[choices.noise], choices.hebbian)

    def recalled(self) -> Recollection | EigenloomError | None:
        photograph = self._state.choices.photograph
        return self._recalls.get((photograph, self.damage)) if photograph else None

    @property
    def _workers(self) -> tuple[Worker, ...]:
        return self._worker, self.faces.worker, self.eigenvectors.worker, self.lines.worker

    # The rest run on the worker's thread.

    def _ask_replaced(self) -> ModelMismatchError | None:
        try:
            self._state.model.profile(1)
        except ModelMismatchError as error:
            return error
        return None  # the mismatch was a dropped file's

    def _ask_labels(self, _: None) -> tuple[list[str], dict[str, Column]]:
        return self._state.model.axis_labels, colourings(self._state.model)

    def _ask_recall(self, question: tuple[Examination, Damage]) -> Recollection:
        return photographs.recall(self._state.model, *question)

    def _ask_map(self, question: _MapQuestion) -> FaceMap:
        across, up, colour, size, scale = question
        return draw_map(across, up, self._places(across, up), self.colourings[colour], size, scale)

    def _place_faces(self, *sliders: Slider) -> Floats:
        """Return the (faces, 2) readings of two sliders, in SD."""
        values = self._state.model.places([slider.direction for slider in sliders])
        averages, deviations = np.transpose([(s.average, s.deviation) for s in sliders])
        places: Floats = (values - averages) / deviations
        return places
