"""Keeps the library's canvases showing the faces of the state, by the cheapest path."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import EigenloomError, Model, Sweep
from eigenloom.client.window.state.faces import Face


@dataclass(frozen=True)
class _Swept:
    start: Floats  # (rank,)
    end: Floats  # (rank,)
    sweep: Sweep

    def share(self, weights: Floats, tolerance: Floats) -> float | None:
        """Return how far between the ends `weights` lie, or None if they are not between them."""
        along = self.end - self.start
        share = float((weights - self.start) @ along / (along @ along))
        on_line = np.all(np.abs(self.start + share * along - weights) <= tolerance)
        return share if on_line and -1e-9 <= share <= 1 + 1e-9 else None


class Follower:
    """A face that moves along the line of the last sweep is blended here, with no round trip."""

    def __init__(self, model: Model, face: Face, wake: Callable[[], None]) -> None:
        self.canvas = model.canvas(face.weights, tone=face.tone, on_change=wake)
        self._face = face
        self._line: _Swept | None = None
        self._tolerance = np.asarray(model.deviations) * 1e-6
        self._refused: tuple[EigenloomError | None, Pixels | None] = None, None

    @property
    def error(self) -> EigenloomError | None:
        """Why the server will not draw the canvas, or last would not.

        Each change asks again. Until that brings a picture the reason stands, or it would flicker.
        """
        canvas, (error, image) = self.canvas, self._refused
        stands = error and not canvas.exact and canvas.image is image
        return canvas.error or (error if stands else None)

    @property
    def blends(self) -> bool:
        """Whether its picture is now made here, between the ends of a sweep."""
        return self._line is not None and not self.canvas.exact

    def prepare(self, start: Floats, end: Floats) -> None:
        """Say that the face is about to move between two (rank,) weights."""
        line = self._line
        known = line and all(line.share(w, self._tolerance) is not None for w in (start, end))
        if not known and np.any(start != end):
            self._line = _Swept(start, end, self.canvas.sweep(start, end))

    def follow(self, face: Face) -> None:
        if face is self._face:
            return
        self._refused = (error, self.canvas.image) if (error := self.error) else (None, None)
        line = self._line if face.tone == self._face.tone else None
        self._face = face
        if line and (share := line.share(face.weights, self._tolerance)) is not None:
            line.sweep.to(share)
        else:
            self._line = None
            self.canvas.show(face.weights, tone=face.tone)

    def release(self) -> None:
        if self._line:
            self._line.sweep.release()
