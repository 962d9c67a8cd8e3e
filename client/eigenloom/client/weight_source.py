"""The part of a `Model` that describes it and gives weights. It makes no picture."""

import os
import threading
from collections.abc import Iterable
from contextlib import closing, nullcontext
from functools import cached_property, reduce
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from eigenloom.arrays import Floats
from eigenloom.client.channel import Channel
from eigenloom.client.names import Names, NumberOrName, checked_integer
from eigenloom.client.photographs import (
    CALLS_AT_ONCE,
    PROJECTIONS_AT_ONCE,
    SMALL_BYTES,
    Photograph,
    pack_photograph,
)
from eigenloom.errors import InvalidInputError, NotFoundError
from eigenloom.formats.ranges import chosen_eigenvectors, eigenvector_index
from eigenloom.progress import progress
from eigenloom.threads import map_ahead
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire import limits
from eigenloom.wire.weights import checked, pack_rows, unpack_rows


class WeightSource:
    """The client knows a model's faces and statistics, never its eigenvectors."""

    def __init__(self, description: pb.ModelDescription, channel: Channel) -> None:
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
        self._channel = channel
        self._names = Names(self.name, self.faces)

    def number(self, face: NumberOrName) -> int:
        """Return a face's number. Text is a name, with or without its file's extension."""
        return self._names.number(face)

    def find(self, text: str) -> int:
        """Return the number of the face that a person typed: `12`, `#12`, a name or its start."""
        return self._names.find(text)

    def profile(self, face: NumberOrName) -> Floats:
        """Return the (rank,) weights of a face, learned or novel."""
        return self.profiles([face])[0]  # type: ignore[no-any-return]

    def profiles(self, faces: Iterable[NumberOrName] | None = None) -> Floats:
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

    def places(self, directions: ArrayLike) -> Floats:
        """Return `profiles() @ directions.T`, for (rank,) or up to 16 (n, rank) directions.

        The server works it out, so the profiles need not cross the network.
        """
        rows = checked(directions, self.rank)
        if not np.allclose(rows, np.asarray(directions, float)):  # `checked` shrinks huge ones
            raise InvalidInputError("A direction is too long. Scale it to a length near 1.")
        request = pb.PlacesRequest(model=self._choice, directions=pack_rows(rows))
        reply = self._channel.call(self._channel.stub.GetPlaces, request)
        return np.frombuffer(reply.places, "<f4").reshape(-1, *rows.shape[:-1]).astype(np.float32)

    def project(self, photograph: Photograph) -> Floats:
        """Return the (rank,) weights of a photograph: a path, or an array of grey levels."""
        return self._projected(pack_photograph(photograph, self._choice))

    def project_all(self, photographs: Iterable[Photograph]) -> Floats:
        """Return the (n, rank) weights of several photographs. An error names every bad one."""
        large, stopped = threading.Semaphore(CALLS_AT_ONCE), threading.Event()

        titles: list[str] = []  # a file's errors name it already

        def packed(photograph: Photograph) -> pb.Photograph | InvalidInputError:
            is_file = isinstance(photograph, str | os.PathLike)
            titles.append("" if is_file else f"Photograph {len(titles) + 1}: ")
            try:
                return pack_photograph(photograph, self._choice)
            except InvalidInputError as error:
                return error

        def attempt(
            request: pb.Photograph | InvalidInputError,
        ) -> Floats | InvalidInputError | None:
            if isinstance(request, InvalidInputError):
                return request
            try:
                with large if request.ByteSize() > SMALL_BYTES else nullcontext():
                    return None if stopped.is_set() else self._projected(request)
            except InvalidInputError as error:
                return error

        if isinstance(photographs, str | os.PathLike):
            raise InvalidInputError("Give a list of photographs here, or call `project` for one.")
        total = length_hint(photographs) or None
        # Each is read at once: a generator may go on to change or close what it has yielded.
        requests = map(packed, photographs)
        with closing(map_ahead(attempt, requests, PROJECTIONS_AT_ONCE)) as attempts:
            try:
                results = list(progress(attempts, "Projecting", total, "photographs"))
            finally:
                stopped.set()  # after Ctrl-C or a failure, those that are waiting are not sent
        titled = zip(titles, results, strict=True)
        if causes := [f"{title}{each}" for title, each in titled if isinstance(each, Exception)]:
            raise InvalidInputError("\n".join(causes))
        return np.array(results, np.float32).reshape(-1, self.rank)

    def eigenvector(self, number: int) -> Floats:
        """Return weights that read 100 on one slider and 0 on the others. See it in `stretch`."""
        weights = np.zeros(self.rank, np.float32)
        weights[eigenvector_index(checked_integer(number, "An eigenvector"), self.rank)] = 100
        return weights / np.float32(self.slider_scale)

    def subset(self, weights: ArrayLike, eigenvectors: str | Iterable[int]) -> Floats:
        """Return the weights with all but some eigenvectors, "1-20,35" or [1, 2], set to 0."""
        values = checked(weights, self.rank)
        kept = np.zeros_like(values)
        if isinstance(eigenvectors, str | int):
            indices = chosen_eigenvectors(str(eigenvectors), self.rank)
        else:
            numbers = (checked_integer(number, "An eigenvector") for number in eigenvectors)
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

    def random(self, seed: "int | np.random.Generator | None" = None) -> Floats:
        """Return weights drawn from normal distributions with the model's averages and SDs."""
        noise = np.random.default_rng(seed).standard_normal(self.rank)
        return (self.average + self.deviations * noise).astype(np.float32)

    def _projected(self, request: pb.Photograph) -> Floats:
        reply = self._channel.call(self._channel.stub.Project, request)
        return unpack_rows(reply.weights, self.rank)[0]  # type: ignore[no-any-return]


def _fixed(values: Iterable[float], dtype: DTypeLike) -> NDArray[Any]:
    array = np.fromiter(values, dtype)
    array.flags.writeable = False
    return array
