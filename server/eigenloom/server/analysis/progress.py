"""A progress bar, shown only on a terminal."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Step = TypeVar("Step")


def progress(steps: Iterable[Step], stage: str, total: int, unit: str) -> Iterable[Step]:
    return tqdm(steps, stage, total, leave=False, unit=f" {unit}", disable=None)
