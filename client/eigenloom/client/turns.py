"""Keeping a connection's calls within what its token allows at once."""

import math
import threading
from collections.abc import Callable
from typing import TypeVar

from eigenloom.errors import LimitError
from eigenloom.wire.limits import STREAMS_REFUSAL

Reply = TypeVar("Reply")

_GROWTH = 1 / 32  # calls at once, for each that succeeds: others may have shared the token


class Turns:
    """The limit is learned from refusals. A call fails by it only if it is refused when alone."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._allowed = math.inf
        self._under_way = 0
        self._begun = 0

    def take(self, call: Callable[[], Reply]) -> Reply:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._under_way + 1 <= self._allowed)
                self._under_way, self._begun = self._under_way + 1, self._begun + 1
                was_first, begun = self._under_way == 1, self._begun
            try:
                reply = call()
            except LimitError as error:
                with self._changed:
                    if STREAMS_REFUSAL not in str(error) or (was_first and begun == self._begun):
                        raise
                    self._allowed = max(min(self._under_way - 1, self._allowed), 1)
            else:
                with self._changed:
                    self._allowed += _GROWTH
                return reply
            finally:
                with self._changed:
                    self._under_way -= 1
                    self._changed.notify_all()
