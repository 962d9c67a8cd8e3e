"""A set played as one moving picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from PIL import Image

from eigenloom.client.experiments.settings import Settings, number, one_of, setting
from eigenloom.errors import InvalidInputError
from eigenloom.formats import png

T = TypeVar("T")

_MOST_PIXELS = 200_000_000  # Pillow holds every frame of a GIF in memory


@dataclass(frozen=True)
class Animation(Settings):
    """A set played there and back, without end. A GIF of colour faces has only 256 colours."""

    format: str = setting("gif", one_of("gif", "png"))
    fps: float = setting(10, number(0.1, 50))  # browsers slow down any GIF that is quicker

    @property
    def file(self) -> str:
        return f"animation.{self.format}"

    def check(self, count: int, pixels: int) -> None:
        if count > (most := _MOST_PIXELS // (2 * pixels)):
            raise InvalidInputError(
                f"An animation of this size holds {most:,} steps, not {count:,}. "
                "Use fewer, or a smaller size."
            )

    def write(self, folder: Path, stimuli: Sequence[Path]) -> None:
        path, delay_ms = folder / self.file, round(1000 / self.fps)
        if self.format == "png":
            with path.open("wb") as file:
                file.writelines(png.animated(_there_and_back(stimuli), delay_ms))
            return
        frames = [png.read(stimulus) for stimulus in stimuli]
        if frames[0].mode == "RGB":
            # With a palette for each frame, the colours would flicker.
            sample = np.vstack([np.asarray(frames[at]) for at in (0, len(frames) // 2, -1)])
            palette = Image.fromarray(sample).quantize()
            frames = [frame.quantize(palette=palette) for frame in frames]
        first, *rest = _there_and_back(frames)
        first.save(path, save_all=True, append_images=rest, duration=delay_ms, loop=0)


def _there_and_back(steps: Sequence[T]) -> list[T]:
    return [*steps, *steps[-2:0:-1]]
