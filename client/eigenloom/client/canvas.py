"""The live path: a picture that follows its weights."""

from collections.abc import Callable

from numpy.typing import ArrayLike

from eigenloom.arrays import Floats, Pixels
from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream import Stream
from eigenloom.errors import EigenloomError
from eigenloom.wire.weights import Line, Tone, checked_vector, pack_tone


class Canvas:
    """Made by `Model.canvas`. Only `settle` waits for the network."""

    def __init__(
        self, state: CanvasState, stream: Stream, on_change: Callable[[], None] | None
    ) -> None:
        self._state = state
        self._stream = stream
        self._rank = len(state.weights)
        self._number = stream.open(state, on_change)

    @property
    def weights(self) -> Floats:
        """The newest weights, which the picture may not have reached yet."""
        return self._state.weights.copy()

    @property
    def tone(self) -> Tone:
        return self._state.tone

    @property
    def image(self) -> Pixels | None:
        """The best picture there is now, read-only; None before the first. It may be lossy."""
        view = self._state.view
        return view.look()[0] if view else None

    @property
    def clipped(self) -> float:
        """The share of the picture's values that lie past black or white."""
        view = self._state.view
        return view.look()[1] if view else 0.0

    @property
    def exact(self) -> bool:
        """Is `image` the exact picture of the newest weights?"""
        return self._state.exact

    @property
    def error(self) -> EigenloomError | None:
        """Why the server refuses this canvas, if it does. `settle` raises it."""
        return self._state.error

    def show(self, weights: ArrayLike, tone: Tone | None = None) -> None:
        """Move to other weights. The tone stays unless one is given."""
        values = checked_vector(weights, self._rank)
        pack_tone(tone := tone or self.tone)
        with self._stream.changing(self._number) as now:
            self._state.show(values, tone, now)

    def sweep(self, start: ArrayLike, end: ArrayLike) -> "Sweep":
        """Make ready for a drag along the line between two weight vectors. Nothing moves yet."""
        line = Line(checked_vector(start, self._rank), checked_vector(end, self._rank))
        with self._stream.changing(self._number):
            self._state.begin(line)
        return Sweep(self, line)

    def settle(self) -> Pixels:
        """Wait for the exact picture of the newest weights, and return it."""
        view = self._stream.settle(self._number)
        return view.look()[0].copy()

    def close(self) -> None:
        self._stream.close_canvas(self._number)

    def __enter__(self) -> "Canvas":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _move(self, line: Line, position: float) -> None:
        with self._stream.changing(self._number) as now:
            self._state.move(line, position, now)

    def _rest(self) -> None:
        with self._stream.changing(self._number):
            self._state.rest()


class Sweep:
    """A drag along a line, made by `Canvas.sweep`. Once it has arrived it needs no network."""

    def __init__(self, canvas: Canvas, line: Line) -> None:
        self._canvas = canvas
        self._line = line

    def to(self, position: float) -> None:
        """Move the canvas along the line: 0 is its start, 1 its end, and beyond is allowed."""
        self._canvas._move(self._line, float(position))

    def release(self) -> None:
        """Ask for the exact picture now, not after a moment's rest. The sweep stays usable."""
        self._canvas._rest()
