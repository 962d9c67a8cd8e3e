"""A model on a server, and its pictures."""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from eigenloom.arrays import Floats, Pixels
from eigenloom.client import batches, saved
from eigenloom.client.canvas import Canvas
from eigenloom.client.channel import Channel
from eigenloom.client.live.canvas_state import CanvasState
from eigenloom.client.live.stream import Stream
from eigenloom.client.science import Science
from eigenloom.errors import InvalidInputError
from eigenloom.formats.files import numbered_stems, replacing, user_path
from eigenloom.progress import progress
from eigenloom.threads import CORES, map_ahead
from eigenloom.v1 import faces_pb2 as pb
from eigenloom.wire.weights import Tone, checked, checked_vector, pack_rows, pack_tone, unpack_rows

_HANDOVER_VALUES = 150_000


class Model(Science):
    """Made by `Server.model`. Its arrays have one value for each eigenvector, and are read-only."""

    def __init__(self, description: pb.ModelDescription, channel: Channel, stream: Stream) -> None:
        super().__init__(description, channel)
        self._same_pixels = pb.ModelChoice(name=self.name, hash=self.hash)  # all that drawing needs
        self._stream = stream

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.method}, {self.rank} eigenvectors>"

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

    # Files.

    def save(
        self, path: str | os.PathLike[str], weights: ArrayLike, tone: Tone = "natural"
    ) -> None:
        """Write the exact picture as a PNG that carries its weights and this model's hash."""
        values = checked_vector(weights, self.rank)
        saved.write_png(user_path(path), self.render(values, tone), values, tone, self._choice)

    def save_all(
        self,
        folder: str | os.PathLike[str],
        weights: ArrayLike,
        tone: Tone = "natural",
        names: Sequence[str] = (),
    ) -> list[Path]:
        """As `save`, for (n, rank) weights. Files are numbered, and carry any `names` too."""
        rows = np.atleast_2d(checked(weights, self.rank))
        if len(names) not in (0, len(rows)):
            raise InvalidInputError(f"There are {len(rows)} faces, but {len(names)} names.")
        stems = numbered_stems([*map(str, names)] or [""] * len(rows))
        paths = [user_path(folder) / f"{stem}.png" for stem in stems]

        def write(job: tuple[Path, batches.Rendered, Floats]) -> Path:
            path, face, row = job
            saved.write_png(path, face.image, row, tone, self._choice)
            return path

        # Half the threads are waiting for the disk, and a small file is not worth a handover.
        jobs = zip(paths, self.stream(rows, tone), rows, strict=True)
        batch = max(1, _HANDOVER_VALUES // math.prod(self.shape))
        with closing(map_ahead(write, jobs, 2 * CORES, batch)) as done:
            return list(progress(done, "Saving", len(rows), "faces"))

    def save_landmarks(self, path: str | os.PathLike[str], weights: ArrayLike) -> None:
        """Write the .tem file that goes with a shape model's picture, for WebMorph."""
        if Path(path).suffix.lower() != ".tem":
            raise InvalidInputError(f"Landmarks are saved as .tem: use {Path(path).stem}.tem.")
        text = self._landmarks(weights).tem
        with replacing(user_path(path)) as partial:
            partial.write_bytes(text.encode())

    def load(self, path: str | os.PathLike[str]) -> saved.SavedWeights:
        """Read weights from a saved PNG, a table or a .npy file. Another model's are refused."""
        return saved.read_weights(user_path(path), self._choice, self.rank)

    def _landmarks(self, weights: ArrayLike) -> pb.LandmarksReply:
        values = pack_rows(checked_vector(weights, self.rank))
        request = pb.LandmarksRequest(model=self._choice, weights=values)
        return self._channel.call(self._channel.stub.GetLandmarks, request)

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
