"""Ridge regression of many labels on the same faces, each with the penalty that suits it."""

import numpy as np

from eigenloom.arrays import Floats
from eigenloom.server.space.science.codes import Codes, Indices, blocks

PENALTIES = 10.0 ** np.arange(-3, 3)  # times the training faces' mean squared length

_ROWS_AT_ONCE = 96  # so many faces' errors, for every penalty and label, stay in cache
_ARRAY_BYTES = 300  # what an array takes beside its values


class Ridge:
    """All of a regression that does not depend on the labels. Any thread may use it."""

    def __init__(
        self, x: Floats, held: Floats, persons: Codes, test: Floats, test_held: Floats
    ) -> None:
        """Learn from (n, rank) `x`, of (n,) persons, to predict the (m, rank) `test` rows.

        What their (n, c) and (m, c) held columns explain is taken out of both, and of the labels.
        """
        self._held, self._test_held, self._inverse = held, test_held, np.linalg.pinv(held)
        on_x = self._inverse @ x
        x, test = x - held.dot(on_x), test - test_held.dot(on_x)
        wide = x.shape[1] >= len(x)
        squares, vectors = np.linalg.eigh(x @ x.T if wide else x.T @ x)
        kept = squares > max(squares[-1], 0) * 1e-10
        squares, vectors = squares[kept], vectors[:, kept]
        self._basis = basis = vectors if wide else x @ (vectors / np.sqrt(squares))
        self._test = test @ x.T @ basis if wide else test @ vectors * np.sqrt(squares)
        self._squares = squares
        self._penalties = PENALTIES * squares.sum() / len(x)
        self._shares = squares / (squares + self._penalties[:, None])  # (penalties, k)
        self._blocks = [(at, self._leaving_out(at)) for at in blocks(persons, _ROWS_AT_ONCE)]

    @property
    def nbytes(self) -> int:
        kept = self._held, self._test_held, self._inverse, self._basis, self._test, self._shares
        return sum(each.nbytes + _ARRAY_BYTES for part in (kept, *self._blocks) for each in part)

    def predict(self, y: Floats, balance: Floats | None = None) -> tuple[Floats, Floats]:
        """Fit each column of (n, p) `y`, with the penalty that best predicts a person left out.

        Returns (m, p) predictions, and what the held columns explain of the same labels. With an
        (n, p) `balance`, predictions are less a cut: the mean, so weighted, of those for each
        person left out.
        """
        on_y = self._inverse @ y
        y = y - self._held.dot(on_y)
        along = self._basis.T @ y
        shrunk = self._shares[:, :, None] * along
        losses, cuts = np.zeros((2, len(PENALTIES), y.shape[1]))
        total = y.sum(axis=0)
        for at, leaving_out in self._blocks:
            labels = y[at]
            errors = (self._basis[at.ravel()] @ shrunk).reshape(len(PENALTIES), *labels.shape)
            np.subtract(labels, errors, out=errors)
            if at.shape[1] == 1:  # NumPy is slow over many tiny matrices
                errors *= leaving_out
            else:
                errors = leaving_out @ errors
            losses += np.einsum("aijk,aijk->ak", errors, errors)
            if balance is not None:
                # Without a person, the mean label moves away from theirs. Left in, that shifts the
                # cut by the training groups' sizes, which betray the test fold's labels.
                labels -= (total - labels.sum(axis=1, keepdims=True)) / (len(y) - at.shape[1])
                parts = balance[at]
                cuts += np.einsum("ijk,ijk->k", labels, parts)
                cuts -= np.einsum("aijk,ijk->ak", errors, parts)
        best = losses.argmin(axis=0)
        predicted = self._test @ (along / (self._squares[:, None] + self._penalties[best]))
        return predicted - cuts[best, np.arange(len(best))], self._test_held.dot(on_y)

    def _leaving_out(self, at: Indices) -> Floats:
        """Return what turns the errors of some (persons, size) rows into those with each left out.

        The (penalties, persons, size, size) matrices follow from their blocks of the hat matrix.
        """
        basis = self._basis[at]
        hats = self._held[at] @ self._inverse.T[at].swapaxes(1, 2)
        hats = hats + basis * self._shares[:, None, None] @ basis.swapaxes(1, 2)
        left = np.eye(at.shape[1]) * (1 + 1e-9) - hats
        return np.asarray(1 / left if at.shape[1] == 1 else np.linalg.inv(left))
