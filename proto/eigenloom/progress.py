"""A progress bar, shown only on a terminal, and only once the program has kept its user waiting."""

import sys
import time
from collections.abc import Generator, Iterable
from typing import TypeVar

Step = TypeVar("Step")

# A bar would only flicker before this, and tqdm takes a tenth of a short command to load.
_QUIET_UNTIL = time.monotonic() + 0.5


def progress(
    steps: Iterable[Step], stage: str, total: int | None, unit: str
) -> Generator[Step, None, None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield from steps
        return
    remaining, done = iter(steps), 0
    if time.monotonic() < _QUIET_UNTIL:
        for step in remaining:
            yield step
            done += 1
            if time.monotonic() >= _QUIET_UNTIL:
                break
        else:
            return
    from tqdm import tqdm

    yield from tqdm(remaining, stage, total, leave=False, unit=f" {unit}", initial=done)
