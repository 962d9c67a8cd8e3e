"""Turning a canvas's orders into frames, against the pictures that its client holds."""

from dataclasses import dataclass, replace

from eigenloom.arrays import Floats
from eigenloom.server.service.live.slopes import BLEND_ERROR, Slopes
from eigenloom.server.service.live.slots import Order
from eigenloom.server.space.model import FaceModel
from eigenloom.server.space.synthesis import Synthesis
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.frames import LEVEL_LIMIT, Reference, to_levels
from eigenloom.wire.weights import Line

# Two pictures that differ by less than this, in root-mean-square grey levels, are one picture.
_SAME = 0.01
# How far out a new sweep's first picture may be. With a blend's own error that still makes 38 dB.
_START_ERROR = 2.3


@dataclass(frozen=True, eq=False)
class Painter:
    """What one canvas's client holds. Painting returns a new one, kept once the frame is sent."""

    model: FaceModel
    slopes: Slopes
    reference: Reference
    weights: Floats | None = None  # of the levels, if they are in the natural tone
    exact: bool = False
    line: Line | None = None  # that the slope runs along
    reach: float = 0.0
    synthesis: Synthesis | None = None  # the newest, from which the next may be one step

    def paint(self, order: Order) -> tuple[pb.Frame, "Painter"]:
        if order.want == pb.WANT_EXACT:
            return self._exact(order)
        if order.want == pb.WANT_SWEEP and (sweep := self._sweep(order)):
            return sweep
        pixels, clipped = self.model.space.render(order.weights[None], stretch=order.stretch)
        frame = self.reference.preview_frame(pixels[0], clipped[0])
        if order.key:
            frame.key.CopyFrom(order.key)
        reference = self.reference.after(frame)
        return frame, self if reference is self.reference else replace(self, reference=reference)

    def _exact(self, order: Order) -> tuple[pb.Frame, "Painter"]:
        space, synthesis, advance = self.model.space, self.synthesis, None
        if order.stretch:
            levels = to_levels(space.synthesize(order.weights, stretch=True))
        else:
            synthesis = Synthesis.of(space, order.weights, near=synthesis)
            levels, advance = to_levels(synthesis.picture.copy()), self._advance_to(order.weights)
        return self.reference.exact_frame(levels, advance), replace(
            self,
            reference=replace(self.reference, levels=levels),
            weights=None if order.stretch else order.weights,
            exact=True,
            synthesis=synthesis,
        )

    def _sweep(self, order: Order) -> tuple[pb.Frame, "Painter"] | None:
        """Return the sweep's frame, or None where no blend could draw it."""
        line = order.line
        assert line is not None
        anchor = self._anchor_for(line, order.position)
        space, weights, reach = self.model.space, line.at(anchor), _reach_from(anchor)
        if order.stretch or not space.is_linear(line.direction):
            return None
        if not _SAME < space.levels(line.direction) * reach < LEVEL_LIMIT:
            return None
        heading = line.direction / line.length
        stride = self.slopes.get(self.model, weights, heading, line.length * reach)

        held, synthesis = self.weights, self.synthesis
        exact = self.exact and held is not None and space.levels(weights - held) < _SAME
        if exact:
            frame, levels = pb.Frame(), self.reference.levels
        else:
            # The last drag's exact frame was overtaken, or the line starts somewhere else.
            synthesis = Synthesis.of(space, weights, near=synthesis)
            picture = synthesis.picture.clip(-LEVEL_LIMIT, LEVEL_LIMIT)
            advance = self._advance_to(weights) or 0.0
            # Along one line, the old blend and the new lack the same detail, so their errors add.
            along = self.line and abs(self.line.steps(line.direction)) * self.line.length
            error = BLEND_ERROR / 3 if along and along > line.length / 2 else _START_ERROR
            frame = self.reference.close_frame(picture, advance, error)
            levels = self.reference.after(frame).levels
        if max(int(levels.max()), -int(levels.min())) + stride.peak >= LEVEL_LIMIT:
            return None

        sweep = frame.sweep
        sweep.slope.CopyFrom(stride.slope.packed)
        sweep.scale, sweep.reach = line.length / stride.distance, stride.distance / line.length
        sweep.offset = anchor - order.position
        reference = Reference(levels, stride.slope, sweep.scale, self.reference.preview_head)
        painter = Painter(
            self.model, self.slopes, reference, weights, exact, line, sweep.reach, synthesis
        )
        return frame, painter

    def _anchor_for(self, line: Line, position: float) -> float:
        """Return where on the line a blend is to start: nearest to what the client holds.

        A drag has often moved on to `position` by the time that its first request is sent.
        """
        if self.weights is None:
            return position
        nearest = line.steps(self.weights - line.start)
        anchor = min(max(nearest, min(position, 0)), max(position, 1))
        return anchor if abs(position - anchor) <= _reach_from(anchor) else position

    def _advance_to(self, weights: Floats) -> float | None:
        """Return how far along the slope `weights` lie, or None if it does not lead to them."""
        if self.line is None or self.weights is None:
            return None
        change = weights - self.weights
        advance = self.line.steps(change)
        aside = self.model.space.levels(change - advance * self.line.direction)
        return advance if aside < 1 and abs(advance) < 3 * self.reach else None


def _reach_from(position: float) -> float:
    """Return how far it is to a line's farther end."""
    return max(position, 1 - position)
