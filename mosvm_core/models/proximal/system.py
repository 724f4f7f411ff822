"""The linear algebra that PSVM, SSVM and NSVM share. It never squares the long side of the data."""

import numpy as np
from scipy.linalg import eigvalsh, lstsq, qr, solve_triangular
from scipy.linalg.lapack import dposv

from mosvm_core.models.svm.kernel import row_blocks

# Where the data outweighs the penalty by more than this, a Gram matrix rounds the penalty away.
_STIFF = 1e9


def solve_positive(matrix: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Solve a symmetric positive definite system, even one that rounding has made singular."""
    if not len(right):
        return right
    _, solution, failed = dposv(matrix.T, right, lower=True)  # the transpose is in LAPACK's order
    return lstsq(matrix, right)[0] if failed else solution


def _is_stiff(matrix: np.ndarray) -> bool:
    """Of AᵀWA + I. Large columns alone do Cholesky no harm; nearly dependent large ones do."""
    if matrix.diagonal().max() <= _STIFF:
        return False
    norms = np.sqrt(matrix.diagonal())
    return eigvalsh(matrix / np.outer(norms, norms), subset_by_index=(0, 0))[0] * _STIFF < 100


def _qr_over_identity(M: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Q, R and the column order of [M; I]. Largest rows go first, which keeps the small ones accurate."""
    stacked = np.vstack([M, np.eye(M.shape[1])])
    by_size = np.argsort(-np.abs(stacked).max(axis=1))
    Q, R, order = qr(stacked[by_size], mode="economic", pivoting=True, check_finite=False)
    return Q[by_size.argsort()], R, order


class Design:
    """A = [X, −1], without that copy of X. With z = (w, γ), the scores are Az."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = X
        self.n_rows, self.size = len(X), X.shape[1] + 1
        # Near square, the rows' side is cheaper: its Gram matrix is made once, and few rows stay active.
        self._row_gram = X @ X.T + 1 if self.n_rows < 1.25 * self.size else None
        # Newton steps change the weights of few rows, so the last AᵀWA is kept and updated.
        self._weights = np.zeros(self.n_rows)
        self._gram = np.zeros((self.size, self.size) if self._row_gram is None else 0)

    def scores(self, z: np.ndarray) -> np.ndarray:
        return self.X @ z[:-1] - z[-1]

    def combine(self, row_values: np.ndarray) -> np.ndarray:
        """Aᵀ times one value a row."""
        return np.append(row_values @ self.X, -row_values.sum())

    def ridge(self, weights: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The z that minimises ‖z‖² + Σ weightᵢ (targetᵢ − Aᵢz)², and those residuals."""
        if self._row_gram is None:
            matrix = self._weighted_gram(weights) + np.eye(self.size)
            if _is_stiff(matrix):
                return self._ridge_by_qr(weights, targets)
            z = solve_positive(matrix, self.combine(weights * targets))
            return z, targets - self.scores(z)
        if (weights * self._row_gram.diagonal()).max() > _STIFF:
            return self._ridge_by_qr(weights, targets)
        rows = weights.nonzero()[0]
        dual = np.zeros(self.n_rows)
        matrix = self._row_gram.take(rows, axis=0).take(rows, axis=1)
        matrix.flat[:: len(rows) + 1] += 1 / weights[rows]
        dual[rows] = solve_positive(matrix, targets[rows])
        residuals = targets - self._row_gram @ dual
        residuals[rows] = dual[rows] / weights[rows]
        return self.combine(dual), residuals

    def _ridge_by_qr(self, weights: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Slower, but it squares nothing, so features in large or very unlike units keep their digits."""
        rows = weights.nonzero()[0]
        roots = np.sqrt(weights[rows])
        M, right = np.column_stack([self.X[rows] * roots[:, None], -roots]), roots * targets[rows]
        if len(rows) > self.size:
            Q, R, order = _qr_over_identity(M)
            z = solve_triangular(R, right @ Q[: len(rows)])[order.argsort()]
            return z, targets - self.scores(z)
        # The shortest (z, r) with Mz + r = right. Subtracting the scores would lose a tiny r to rounding.
        Q, R, order = _qr_over_identity(M.T)
        z, r = np.split(Q @ solve_triangular(R, right[order], trans="T"), [self.size])
        residuals = targets - self.scores(z)
        residuals[rows] = r / roots
        return z, residuals

    def squared_norm(self, weights: np.ndarray) -> float:
        """The largest eigenvalue of AᵀWA."""
        if self._row_gram is None:
            gram = self._weighted_gram(weights)
        else:
            gram = self._row_gram * np.sqrt(np.outer(weights, weights))
        return float(eigvalsh(gram, subset_by_index=(len(gram) - 1,) * 2, check_finite=False)[0])

    def _weighted_gram(self, weights: np.ndarray) -> np.ndarray:
        change = weights - self._weights
        # Subtracting from very large sums would leave their rounding errors behind.
        if np.count_nonzero(change != 0) >= np.count_nonzero(weights != 0) or self._gram.trace() > _STIFF:
            self._gram = self._gram_of(weights)
        else:
            self._gram = self._gram + self._gram_of(change.clip(min=0)) - self._gram_of((-change).clip(min=0))
        self._weights = weights
        return self._gram

    def _gram_of(self, weights: np.ndarray) -> np.ndarray:
        gram = np.zeros((self.size, self.size))
        for rows in row_blocks(np.flatnonzero(weights > 0), 4 * self.size):
            roots = np.sqrt(weights[rows])
            block = self.X.take(rows, axis=0)
            block *= roots[:, None]
            gram[:-1, :-1] += block.T @ block
            gram[-1, :-1] -= roots @ block
        gram[:-1, -1], gram[-1, -1] = gram[-1, :-1], weights.sum()
        return gram
