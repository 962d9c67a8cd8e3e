"""A progress bar, shown only on a terminal, and only once a stage has kept its user waiting."""

import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

Step = TypeVar("Step")

# A bar would only flicker before this, and tqdm takes a tenth of a short command to load.
_QUIET_SECONDS = 0.3


def progress(
    steps: Iterable[Step], stage: str, total: int | None, unit: str
) -> Generator[Step, None, None]:
    remaining, due = iter(steps), time.monotonic() + _QUIET_SECONDS
    on_terminal = sys.stderr and sys.stderr.isatty()
    for done, step in enumerate(remaining, 1):
        yield step
        if on_terminal and time.monotonic() >= due:
            from tqdm import tqdm

            yield from tqdm(remaining, stage, total, leave=False, unit=f" {unit}", initial=done)
