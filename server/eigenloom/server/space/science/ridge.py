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
        # Errors only choose a penalty and a cut, for which the quicker float32 will do.
        # But a held category may be one person's alone, and leaving them out magnifies rounding.
        self._rough = rough = np.float32 if held.shape[1] == 1 else np.float64
        self._lost = (1 - self._shares).astype(rough)
        self._blocks = [
            (at, basis[at.ravel()].astype(rough), self._leaving_out(at).astype(rough))
            for at in blocks(persons, _ROWS_AT_ONCE)
        ]

    @property
    def nbytes(self) -> int:
        kept = self._held, self._test_held, self._inverse, self._basis, self._test
        parts = kept, (self._shares, self._lost), *self._blocks
        return sum(each.nbytes + _ARRAY_BYTES for part in parts for each in part)

    def predict(self, y: Floats, balance: Floats | None = None) -> tuple[Floats, Floats]:
        """Fit each column of (n, p) `y`, with the penalty that best predicts a person left out.

        Returns (m, p) predictions, and what the held columns explain of the same labels. With an
        (n, p) `balance`, predictions are less a cut: the mean, so weighted, of those for each
        person left out.
        """
        on_y = self._inverse @ y
        y = y - self._held.dot(on_y)
        along = self._basis.T @ y
        # An error is what no penalty could fit, plus what this one holds back. As a label less its
        # prediction, it would be a small difference of large numbers.
        unit = max(y.max(), -y.min()) or 1
        beyond = ((y - self._basis @ along) / unit).astype(self._rough)
        held_back = self._lost[:, :, None] * (along / unit).astype(self._rough)
        losses, cuts = np.zeros((2, len(PENALTIES), y.shape[1]))
        total = y.sum(axis=0)
        for at, basis, leaving_out in self._blocks:
            errors = (basis @ held_back).reshape(len(PENALTIES), *at.shape, -1)
            errors += beyond[at]
            if at.shape[1] == 1:  # NumPy is slow over many tiny matrices
                errors *= leaving_out
            else:
                errors = leaving_out @ errors
            losses += np.einsum("aijk,aijk->ak", errors, errors)
            if balance is not None:
                # Without a person, the mean label moves away from theirs. Left in, that shifts the
                # cut by the training groups' sizes, which betray the test fold's labels.
                labels, parts = y[at], balance[at]
                labels -= (total - labels.sum(axis=1, keepdims=True)) / (len(y) - at.shape[1])
                cuts += np.einsum("ijk,ijk->k", labels, parts)
                cuts -= unit * np.einsum("aijk,ijk->ak", errors, parts.astype(self._rough))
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
