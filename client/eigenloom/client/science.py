"""The part of a `Model` that asks about memory, recognition, labels and axes."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Pixels
from eigenloom.client import axes, memory, recognition
from eigenloom.client.names import checked_integer
from eigenloom.client.photographs import Photograph, pack_photograph
from eigenloom.client.weight_source import WeightSource
from eigenloom.errors import InvalidInputError
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.labels import unpack_label
from eigenloom.wire.raw import unpack_picture
from eigenloom.wire.weights import checked


class Science(WeightSource):
    # Memory and recognition.

    def prepare(self, photograph: Photograph) -> Pixels:
        """Return the aligned face that the server makes of a photograph."""
        request = pack_photograph(photograph, self._choice)
        return unpack_picture(self._channel.call(self._channel.stub.Prepare, request))

    def recall(
        self,
        image: Photograph,
        eigenvectors: str | Iterable[int] | None = None,
        *,
        rule: memory.Rule = "widrow-hoff",
        known: ArrayLike | None = None,
        original: Photograph | None = None,
    ) -> memory.Recall:
        """Return what the memory gives back for a key, by default through every eigenvector.

        `eigenvectors` is a range such as "1-20", or a list of numbers. A lone 20 is refused, as it
        might mean either. `known` is an (H, W) mask of the aligned face's pixels to use. The recall
        is compared with the undamaged `original` or, without one, with the key's known pixels.
        """
        request = pb.RecallRequest(
            key=pack_photograph(image, self._choice),
            eigenvectors=memory.pack_eigenvectors(eigenvectors),
            rule=rule,
            known=None if known is None else memory.pack_mask(known),
            original=None if original is None else pack_photograph(original, self._choice),
        )
        reply = self._channel.call(self._channel.stub.Recall, request)
        return memory.unpack_recall(reply, self.rank)

    def learning_curve(self, passes: int = 200, rate: float | None = None) -> memory.LearningCurve:
        """Teach an empty memory the learned faces, at a constant `rate` or the paper's 1/t."""
        request = pb.LearningRequest(model=self._choice, passes=_count(passes, "passes"), rate=rate)
        return memory.unpack_curve(self._channel.call(self._channel.stub.TraceLearning, request))

    def recognise(self, image: Photograph, nearest: int = 5) -> recognition.Recognition:
        """Say whether a photograph shows a face and whose, with the nearest faces and persons."""
        request = pb.RecogniseRequest(
            photograph=pack_photograph(image, self._choice), count=_count(nearest, "nearest")
        )
        reply = self._channel.call(self._channel.stub.Recognise, request)
        return recognition.unpack_recognition(reply, self.rank)

    @cached_property
    def thresholds(self) -> recognition.Thresholds:
        """What `recognise` decides by, and the rates that cross-validation measured."""
        reply = self._channel.call(self._channel.stub.GetThresholds, self._choice)
        return recognition.unpack_thresholds(reply)

    # Labels and axes. The first use of `labels`, `persons` or `axis_labels` asks the server.

    @cached_property
    def labels(self) -> dict[str, list[float | str | None]]:
        """Each label's number or category for each face, with None where it is not known."""
        return {label.name: unpack_label(label) for label in self._labelling.labels}

    @cached_property
    def persons(self) -> list[str] | None:
        """Whom each face shows, if the model knows."""
        return list(self._labelling.persons) or None

    @cached_property
    def axis_labels(self) -> list[str]:
        """The labels of which enough is known to make an axis."""
        return [label.name for label in self._labelling.labels if label.makes_axis]

    def axis(
        self,
        label: str,
        *,
        holding: str | Iterable[str] = (),
        low: str | None = None,
        high: str | None = None,
        permutations: int = axes.PERMUTATIONS,
        seed: int = 0,
    ) -> axes.Axis:
        """Return the direction in which faces change with a label, with others held constant.

        Of categories it contrasts `low` with `high`; one of them with all the others; or by
        default the two commonest.
        """
        held = [holding] if isinstance(holding, str) else holding
        request = pb.AxisRequest(label=label, holding=held, low=low or "", high=high or "")
        return self._axis(request, permutations, seed)

    def axis_from(
        self,
        weights: ArrayLike,
        ratings: Iterable[object],
        *,
        name: str = "rating",
        groups: Iterable[object] | None = None,
        permutations: int = axes.PERMUTATIONS,
        seed: int = 0,
    ) -> axes.Axis:
        """As `axis`, from a number or category for each row of (n, rank) weights.

        Equal rows, and rows of one of the `groups`, are never split between training and test.
        """
        rows = np.atleast_2d(checked(weights, self.rank))
        request = pb.AxisRequest(ratings=axes.pack_ratings(name, rows, ratings, groups))
        return self._axis(request, permutations, seed)

    @cached_property
    def _labelling(self) -> pb.Labels:
        return self._channel.call(self._channel.stub.GetLabels, self._choice)

    def _axis(self, request: pb.AxisRequest, permutations: int, seed: int) -> axes.Axis:
        request.model.CopyFrom(self._choice)
        request.permutations = _count(permutations, "permutations")
        request.seed = _count(seed, "seed", least=0)
        return axes.unpack_axis(self._channel.call(self._channel.stub.FitAxis, request), self.rank)


def _count(number: int, what: str, least: int = 1) -> int:
    if not least <= checked_integer(number, what) < 1 << 32:
        raise InvalidInputError(f"{what} is {number}. Give {least} or more, and under 2**32.")
    return number
