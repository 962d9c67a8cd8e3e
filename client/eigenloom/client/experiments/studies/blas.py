"""Keeping a study's small algebra to one core."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_TURNS = threading.RLock()  # the setting is the whole process's, and each user restores it
_controller = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's threads go on spinning after a product, while a local server needs the cores."""
    with _TURNS, _controller().limit(limits=1, user_api="blas"):
        yield
