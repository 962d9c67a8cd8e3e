"""Which solver a job gets, and whether it fits in this machine's memory."""

import sys
from pathlib import Path

from eigenloom.errors import InvalidInputError
from eigenloom.server.space.fitting.blocks import BLOCK_VALUES
from eigenloom.server.space.fitting.krylov import basis_size

EXACT_LIMIT = 6000
"""The side of the largest Gram matrix that is made where a few eigenvectors would do."""

FIRST_GUESS = 100
"""How many eigenvectors are sought at first, where a share of the variance is wanted."""

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def is_exact(learned: int, size: int, components: int | None) -> bool:
    """Say whether `learned` faces of `size` values get the exact solver."""
    side = min(learned, size)
    # A search that holds a third as many vectors as the Gram matrix has rows saves nothing.
    return components is None or side <= EXACT_LIMIT or 3 * basis_size(components) > side


def first_sought(
    learned: int, size: int, components: int | None, variance: float | None
) -> int | None:
    """Return how many eigenvectors the solver is asked for at first; None for all."""
    if variance is None or variance == 1 or is_exact(learned, size, FIRST_GUESS):
        return components
    return FIRST_GUESS


def needed_bytes(faces: int, learned: int, size: int, components: int | None, kept: int) -> int:
    """Estimate the memory that fitting and saving `kept` eigenvectors takes, the faces apart."""
    side = min(learned, size)
    if is_exact(learned, size, components):
        # LAPACK's full solver needs a copy, twice that as workspace, and the result.
        solver = 8 * side**2 * (3 if is_partial(side, components) else 5)
    else:
        solver = 18 * learned * basis_size(kept) + 40 * basis_size(kept) ** 2
    model = kept * (8 * size + 8 * faces + 24 * learned)
    return max(solver, model) + 8 * min(BLOCK_VALUES, faces * size)


def is_partial(side: int, components: int | None) -> bool:
    """Say whether finding only the wanted eigenvectors of a Gram matrix repays loading SciPy."""
    return components is not None and side >= 1500 and 4 * components <= side


def available_bytes() -> int:
    """Return how much memory a job may take: what is free, within any container or ulimit."""
    import psutil

    stated = [path.read_bytes().strip() for path in map(Path, _CONTAINER_LIMITS) if path.is_file()]
    limits = [psutil.virtual_memory().available, *map(int, filter(bytes.isdigit, stated))]
    if sys.platform == "linux":
        process = psutil.Process()
        allowed, _ = process.rlimit(psutil.RLIMIT_AS)
        if allowed != psutil.RLIM_INFINITY:
            limits.append(max(allowed - process.memory_info().vms, 0))
    return min(limits)


def check_memory(faces: int, learned: int, size: int, components: int | None, kept: int) -> None:
    """Refuse a job that cannot fit, and say how many eigenvectors would."""
    needed, available = needed_bytes(faces, learned, size, components, kept), available_bytes()
    if needed <= available:
        return
    fitting = (
        count
        for count in (5000, 2000, 1000, 500, 200, 100, 50, 20, 10)
        if count < min(learned, size)
        and needed_bytes(faces, learned, size, count, count) <= available
    )
    fewer = next(fitting, None)
    raise InvalidInputError(
        f"Learning {learned:,} faces of {size:,} values needs about {needed / 1e9:.1f} GB of "
        f"memory, and {available / 1e9:.1f} GB is free. "
        + (f"Pass --components {fewer}." if fewer else "Pass --components and a smaller --size.")
    )
