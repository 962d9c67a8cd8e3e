"""A question for the server, asked when its answer is first wanted on screen."""

import time
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from eigenloom.client import EigenloomError, ModelMismatchError, ServerUnavailableError
from eigenloom.client.window.remote.worker import RETRY_S, Worker

Question = TypeVar("Question", bound=Hashable)
Answer = TypeVar("Answer")


class Enquiry(Generic[Question, Answer]):
    """One question is out at a time, so one that is no longer on screen is never asked."""

    def __init__(self, ask: Callable[[Question], Answer], worker: Worker, kept: int) -> None:
        self._ask, self._worker, self._kept = ask, worker, kept
        self._answers: dict[Question, Answer | EigenloomError] = {}
        self._retry_at_s = 0.0

    def get(self, question: Question) -> Answer | EigenloomError | None:
        """Return the answer, the server's refusal, or None for one that is still to come."""
        ready = not self._worker.pending and time.monotonic() >= self._retry_at_s
        if ready and question not in self._answers:
            self._worker.submit(lambda: self._answer(question), lambda a: self._keep(question, a))
        return self._answers.get(question)

    def _answer(self, question: Question) -> Answer | EigenloomError:
        try:
            return self._ask(question)
        except EigenloomError as error:
            return error

    def _keep(self, question: Question, answer: Answer | EigenloomError) -> None:
        if isinstance(answer, ServerUnavailableError):
            self._retry_at_s = time.monotonic() + RETRY_S
            return
        self._worker.mismatched |= isinstance(answer, ModelMismatchError)
        self._answers[question] = answer
        if len(self._answers) > self._kept:
            del self._answers[next(iter(self._answers))]
