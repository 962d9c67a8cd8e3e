"""A model on a server. The client knows its faces and statistics, never its eigenvectors."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, reduce
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import axes, batches, memory, recognition, saved
from eigenloom.client.canvas import Canvas
from eigenloom.client.channel import Channel
from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream import Stream
from eigenloom.client.photographs import Photograph, pack_photograph
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.files import numbered_stems, replacing
from eigenloom.formats.ranges import eigenvector_index, eigenvector_indices
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.labels import unpack_label
from eigenloom.wire.raw import unpack_picture
from eigenloom.wire.weights import Tone, checked, checked_vector, pack_rows, pack_tone, unpack_rows

Face: TypeAlias = int | str
"""A face's number, from 1, or its name."""


class Model:
    """Made by `Server.model`. Its arrays have one value for each eigenvector, and are read-only."""

    def __init__(self, description: pb.ModelDescription, channel: Channel, stream: Stream) -> None:
        self.name: str = description.name
        self.hash: str = description.hash
        self.method: str = description.method
        self.shape: tuple[int, ...] = tuple(description.shape)
        self.faces: list[str] = list(description.faces)
        self.learned: NDArray[np.bool_] = _fixed(description.learned, bool)  # one for each face
        self.eigenvalues: Floats = _fixed(description.eigenvalues, float)
        self.average: Floats = _fixed(description.average, np.float32)
        self.deviations: Floats = _fixed(description.deviations, np.float32)
        self.rank: int = len(self.eigenvalues)
        self.slider_scale: float = description.slider_scale
        self.credit: str = description.credit
        self._choice = pb.ModelChoice(name=self.name, hash=self.hash, edition=description.edition)
        self._same_pixels = pb.ModelChoice(name=self.name, hash=self.hash)  # all that drawing needs
        self._channel = channel
        self._stream = stream

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.method}, {self.rank} eigenvectors>"

    # Weights.

    def number(self, face: Face) -> int:
        """Return a face's number. Text is a name, with or without its file's extension."""
        if isinstance(face, str):
            return self._numbers.get(face) or self.find(face)
        number = _whole(face, "A face")
        if not 1 <= number <= len(self.faces):
            raise NotFoundError(f"There is no face {number}: they run from 1 to {len(self.faces)}.")
        return number

    def find(self, text: str) -> int:
        """Return the number of the face that a person typed: `12`, `#12`, a name or its start."""
        text = text.strip()
        stem, _, extension = text.rpartition(".")
        named = self._numbers.get(text)
        if not named and f".{extension.lower()}" in saved.PICTURE_SUFFIXES:
            named = self._numbers.get(stem)
        # Digits that start with 0 are a file's or a person's name, such as 030 in 030_03.jpg.
        typed = re.fullmatch(r"#(\d{1,9})|(0|[1-9]\d{0,8})", text)
        number = int(typed[1] or typed[2]) if typed else None
        if named and number and named != number <= len(self.faces):
            raise InvalidInputError(
                f"{text} is one face's number and another's name. Write #{number} for "
                f"{self.faces[number - 1]!r}, or #{named} for {text!r}."
            )
        if named or number is not None:
            return named or self.number(number or 0)
        alike = [name for name in self.faces if re.match(rf"{re.escape(text)}[\W_]", name)]
        if len(alike) == 1:
            return self._numbers[alike[0]]
        raise NotFoundError(
            f"Model {self.name!r} has no face {text!r}. Give a number from 1 to "
            f"{len(self.faces)}, or a name such as {(alike or self.faces)[0]!r}."
        )

    def profile(self, face: Face) -> Floats:
        """Return the (rank,) weights of a face, learned or novel."""
        return self.profiles([face])[0]  # type: ignore[no-any-return]

    def profiles(self, faces: Iterable[Face] | None = None) -> Floats:
        """Return the (n, rank) weights of several faces; by default, of all."""
        faces = [faces] if isinstance(faces, str | int) else faces
        numbers = range(1, len(self.faces) + 1) if faces is None else [*map(self.number, faces)]
        size = limits.REQUEST_WEIGHT_BYTES // (4 * self.rank)
        weights = np.empty((len(numbers), self.rank), np.float32)
        for first in range(0, len(numbers), size):
            request = pb.ProfilesRequest(model=self._choice, faces=numbers[first : first + size])
            reply = self._channel.call(self._channel.stub.GetProfiles, request)
            weights[first : first + size] = unpack_rows(reply.weights, self.rank)
        return weights

    def project(self, photograph: Photograph) -> Floats:
        """Return the (rank,) weights of a photograph: a path, or an array of grey levels."""
        request = pack_photograph(photograph, self._choice)
        reply = self._channel.call(self._channel.stub.Project, request)
        return unpack_rows(reply.weights, self.rank)[0]  # type: ignore[no-any-return]

    def eigenvector(self, number: int) -> Floats:
        """Return weights that read 100 on one slider and 0 on the others. See it in `stretch`."""
        weights = np.zeros(self.rank, np.float32)
        weights[eigenvector_index(_whole(number, "An eigenvector"), self.rank)] = 100
        return weights / np.float32(self.slider_scale)

    def subset(self, weights: ArrayLike, eigenvectors: str | Iterable[int]) -> Floats:
        """Return the weights with all but some eigenvectors, "1-20,35" or [1, 2], set to 0."""
        values = checked(weights, self.rank)
        kept = np.zeros_like(values)
        if isinstance(eigenvectors, str | int):
            indices = eigenvector_indices(str(eigenvectors), self.rank)
        else:
            numbers = (_whole(number, "An eigenvector") for number in eigenvectors)
            indices = [eigenvector_index(number, self.rank) for number in numbers]
        kept[..., indices] = values[..., indices]
        return kept

    @cached_property
    def groups(self) -> dict[str, str]:
        """The eigenvectors of "shape" and of "texture", as `subset` takes them; or else empty."""
        reply = self._channel.call(self._channel.stub.GetGroups, self._choice)
        return {group.name: f"{group.first}-{group.last}" for group in reply.groups}

    def combine(self, **groups: ArrayLike) -> Floats:
        """Take each group from its own weights, as in `combine(shape=a, texture=b)`.

        A group that is not named is the average face's.
        """
        for name in groups.keys() - self.groups.keys():
            way_out = f"Use {' or '.join(self.groups)}" if self.groups else "Use a shape model"
            raise NotFoundError(f"Model {self.name!r} has no weights for {name}. {way_out}.")
        parts = [
            self.subset(groups.get(name, self.average), at) for name, at in self.groups.items()
        ]
        if len({len(part) for part in parts if part.ndim == 2} - {1}) > 1:
            raise InvalidInputError("Give each group one vector of weights, or as many rows.")
        return reduce(np.add, parts) if parts else self.average.copy()

    def random(self, seed: int | np.random.Generator | None = None) -> Floats:
        """Return weights drawn from normal distributions with the model's averages and SDs."""
        noise = np.random.default_rng(seed).standard_normal(self.rank)
        return (self.average + self.deviations * noise).astype(np.float32)

    # Pictures.

    def render(self, weights: ArrayLike, tone: Tone = "natural") -> Pixels:
        """Return the exact picture of (rank,) weights, or a stack of them for (n, rank)."""
        return self._pictures(weights, self._settings(tone))

    def stream(
        self, weights: Iterable[ArrayLike], tone: Tone = "natural"
    ) -> Iterator[batches.Rendered]:
        """Yield the exact `.image` and `.clipped` share of each weight vector, in order.

        Memory stays constant, and `weights` may be a generator.
        """
        return self._rendered(weights, self._settings(tone))

    def thumbnails(self, weights: ArrayLike, height: int = 64, tone: Tone = "natural") -> Pixels:
        """As `render`, but lossy and at most `height` pixels tall."""
        settings = self._settings(tone)
        settings.encoding, settings.height = pb.ENCODING_JPEG, max(1, height)
        return self._pictures(weights, settings)

    def landmarks(self, weights: ArrayLike) -> Floats:
        """Return the (k, 2) x and y of the landmarks in a shape model's picture."""
        return unpack_rows(self._landmarks(weights).points, 2)

    def canvas(
        self,
        weights: ArrayLike | None = None,
        tone: Tone = "natural",
        on_change: Callable[[], None] | None = None,
    ) -> Canvas:
        """Open a live canvas, by default on the average face.

        `on_change` is called, on a thread of the library's, when a picture or an error arrives.
        """
        pack_tone(tone)
        values = checked_vector(self.average if weights is None else weights, self.rank)
        return Canvas(
            CanvasState(self._same_pixels, self.shape, values, tone), self._stream, on_change
        )

    # Memory and recognition.

    def prepare(self, photograph: Photograph) -> Pixels:
        """Return the aligned face that the server makes of a photograph."""
        request = pack_photograph(photograph, self._choice)
        return unpack_picture(self._channel.call(self._channel.stub.Prepare, request))

    def recall(
        self,
        image: Photograph,
        eigenvectors: str | None = None,
        *,
        rule: memory.Rule = "widrow-hoff",
        known: ArrayLike | None = None,
        original: Photograph | None = None,
    ) -> memory.Recall:
        """Return what the memory gives back for a key, through eigenvectors such as "1-20".

        `known` is an (H, W) mask of the aligned face's pixels to use. The recall is compared with
        the undamaged `original` or, without one, with the key's known pixels.
        """
        request = pb.RecallRequest(
            key=pack_photograph(image, self._choice),
            eigenvectors="" if eigenvectors is None else str(eigenvectors),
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
        permutations: int = 199,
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
        permutations: int = 199,
        seed: int = 0,
    ) -> axes.Axis:
        """As `axis`, from a number or category for each row of (n, rank) weights.

        Equal rows, and rows of one of the `groups`, are never split between training and test.
        """
        rows = np.atleast_2d(checked(weights, self.rank))
        request = pb.AxisRequest(ratings=axes.pack_ratings(name, rows, ratings, groups))
        return self._axis(request, permutations, seed)

    # Files.

    def save(
        self, path: str | os.PathLike[str], weights: ArrayLike, tone: Tone = "natural"
    ) -> None:
        """Write the exact picture as a PNG that carries its weights and this model's hash."""
        values = checked_vector(weights, self.rank)
        saved.write_png(Path(path), self.render(values, tone), values, tone, self._choice)

    def save_all(
        self,
        folder: str | os.PathLike[str],
        weights: ArrayLike,
        tone: Tone = "natural",
        names: Sequence[str] = (),
    ) -> list[Path]:
        """As `save`, for (n, rank) weights. Files are numbered, and carry any `names` too."""
        from tqdm import tqdm

        rows = np.atleast_2d(checked(weights, self.rank))
        if len(names) not in (0, len(rows)):
            raise InvalidInputError(f"There are {len(rows)} faces, but {len(names)} names.")
        stems = numbered_stems([*map(str, names)] or [""] * len(rows))
        paths = [Path(folder, f"{stem}.png") for stem in stems]
        jobs = zip(paths, self.stream(rows, tone), rows, strict=True)
        for path, face, row in tqdm(jobs, total=len(rows), unit=" faces", disable=None, delay=1):
            saved.write_png(path, face.image, row, tone, self._choice)
        return paths

    def save_landmarks(self, path: str | os.PathLike[str], weights: ArrayLike) -> None:
        """Write the .tem file that goes with a shape model's picture, for WebMorph."""
        if Path(path).suffix.lower() != ".tem":
            raise InvalidInputError(f"Landmarks are saved as .tem: use {Path(path).stem}.tem.")
        text = self._landmarks(weights).tem
        with replacing(Path(path)) as partial:
            partial.write_bytes(text.encode())

    def load(self, path: str | os.PathLike[str]) -> saved.SavedWeights:
        """Read weights from a saved PNG, a table or a .npy file. Another model's are refused."""
        return saved.read_weights(Path(path), self._choice, self.rank)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.faces, 1)}

    @cached_property
    def _labelling(self) -> pb.Labels:
        return self._channel.call(self._channel.stub.GetLabels, self._choice)

    def _landmarks(self, weights: ArrayLike) -> pb.LandmarksReply:
        values = pack_rows(checked_vector(weights, self.rank))
        request = pb.LandmarksRequest(model=self._choice, weights=values)
        return self._channel.call(self._channel.stub.GetLandmarks, request)

    def _axis(self, request: pb.AxisRequest, permutations: int, seed: int) -> axes.Axis:
        request.model.CopyFrom(self._choice)
        request.permutations = _count(permutations, "permutations")
        request.seed = _count(seed, "seed", least=0)
        return axes.unpack_axis(self._channel.call(self._channel.stub.FitAxis, request), self.rank)

    def _settings(self, tone: Tone) -> pb.RenderRequest:
        # On loopback, copying a picture is quicker than compressing it.
        encoding = pb.ENCODING_RAW if self._channel.address.is_loopback else pb.ENCODING_RESIDUAL
        return pb.RenderRequest(model=self._same_pixels, tone=pack_tone(tone), encoding=encoding)

    def _rendered(
        self, weights: Iterable[ArrayLike], settings: pb.RenderRequest
    ) -> Iterator[batches.Rendered]:
        for part in batches.in_requests(weights, self.rank):
            yield from batches.rendered(self._channel, settings, part)

    def _pictures(self, weights: ArrayLike, settings: pb.RenderRequest) -> Pixels:
        values = checked(weights, self.rank)
        rows = np.atleast_2d(values)
        stack = batches.stacked(self._rendered(rows, settings), len(rows), self.shape)
        return stack if values.ndim == 2 else stack[0]


def _fixed(values: Iterable[float], dtype: DTypeLike) -> NDArray[Any]:
    array = np.fromiter(values, dtype)
    array.flags.writeable = False
    return array


def _whole(number: int, what: str) -> int:
    if isinstance(number, bool) or not isinstance(number, int | np.integer):
        raise InvalidInputError(f"{what} is chosen by a whole number, not {number!r}.")
    return int(number)


def _count(number: int, what: str, least: int = 1) -> int:
    if not least <= _whole(number, what) < 1 << 32:
        raise InvalidInputError(f"{what} is {number}. Give {least} or more, and under 2**32.")
    return number
