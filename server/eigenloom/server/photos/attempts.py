"""Working through a set's photographs on every core, and what to do about unusable ones."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import TypeVar

from eigenloom.errors import InvalidInputError
from eigenloom.progress import progress
from eigenloom.server.photos.files.decoding import UnusableError
from eigenloom.server.photos.files.listing import Photograph
from eigenloom.threads import map_ahead

Result = TypeVar("Result")


@dataclass
class Attempts:
    """Gathers why photographs cannot be used, so that the user hears of all of them at once."""

    total: int
    causes: list[str] = field(default_factory=list)

    def map(
        self, stage: str, work: Callable[[Photograph], Result], photographs: Sequence[Photograph]
    ) -> Generator[tuple[Photograph, Result], None, None]:
        """Yield each usable photograph in turn, with its result.

        Threads are enough, and start at once: Pillow and OpenCV release the interpreter.
        """
        import cv2

        def attempt(photograph: Photograph) -> tuple[Photograph, Result] | str:
            try:
                return photograph, work(photograph)
            except UnusableError as error:
                return f"{photograph.file.path} {error}"

        cv2.setNumThreads(0)  # every core has a photograph, so its own threads would only compete
        with closing(map_ahead(attempt, photographs, batch=2)) as outcomes:
            for outcome in progress(outcomes, stage, len(photographs), "faces"):
                if isinstance(outcome, str):
                    self.causes.append(outcome)
                else:
                    yield outcome

    def settle(self, *, skip: bool) -> list[str]:
        """Return a note for each photograph that is left out, or stop with all their causes."""
        count = len(self.causes)
        if not count or (skip and count < self.total):
            return [f"Left out: {cause}." for cause in self.causes]
        otherwise = ", or pass --skip-unusable to go on without" if count < self.total else ""
        if count == 1:
            raise InvalidInputError(f"{self.causes[0]}. Mend or remove it{otherwise}.")
        raise InvalidInputError(
            f"{count} of {self.total} photographs cannot be used. Mend or remove each{otherwise}:"
            + "".join(f"\n  {cause}" for cause in self.causes)
        )
