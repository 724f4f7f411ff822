"""The independent side of the front's tests: the programme written out plainly, for scipy's linprog."""

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linprog


class Oracle:
    """Variables are u, v (w = u − v), ξ, b and t."""

    def __init__(self, X, y):
        self.X, self.y = np.asarray(X, dtype=float), np.asarray(y)
        (n, d), self.sign = self.X.shape, np.where(y, 1.0, -1.0)
        signed = self.X * self.sign[:, None]
        self.margins = -sparse.hstack([signed, -signed, sparse.eye(n), self.sign[:, None], np.zeros((n, 1))])
        self.f = np.zeros((3, 2 * d + n + 2))
        self.f[0, : 2 * d], self.f[1, 2 * d : -2], self.f[2, 2 * d : -2] = 1, self.y, ~self.y
        self.t = np.eye(1, 2 * d + n + 2, 2 * d + n + 1)[0]
        self.bounds = [(0, None)] * (2 * d + n) + [(None, None)] * 2

    def _minimise(self, cost, rows, limits):
        result = linprog(
            cost,
            sparse.vstack([self.margins, rows]),
            np.append(-np.ones(len(self.y)), limits),
            bounds=self.bounds,
            options={"dual_feasibility_tolerance": 1e-9, "primal_feasibility_tolerance": 1e-9},
        )
        assert result.status == 0, result.message
        return result.fun

    def objectives(self, coef, intercept):
        slack = np.maximum(1 - self.sign * (coef @ self.X.T + intercept[:, None]), 0)
        return np.column_stack([np.abs(coef).sum(axis=1), slack @ self.y, slack @ ~self.y])

    def least(self, weights, max_norm=1e12):
        size = 1 / np.max(weights[1:]) if np.max(weights[1:]) > 0 else 1
        return self._minimise(size * weights @ self.f, self.f[:1], [max_norm]) / size

    def furthest(self, front, point):
        rows = np.vstack([self.f - np.outer(front.direction, self.t), self.f[0]])
        size = len(self.y)
        return -self._minimise(-size * self.t, rows, [*front.reference[point], front.max_norm]) / size

    def improvement(self, front, point):
        """How much the normalised objectives can fall in all, with none of them rising."""
        own, size = front.objectives[point], len(self.y)
        least = self._minimise(size / front.scale @ self.f, self.f, own + 1e-13 * front.scale) / size
        return (own / front.scale).sum() - least


def make_problem(seed, n_rows=60, n_features=6, signal=1.5, share=0.3, quirks=()):
    random = np.random.default_rng(seed)
    y = random.permutation(n_rows) < max(round(share * n_rows), 1)
    shift = random.normal(size=n_features)
    X = random.normal(size=(n_rows, n_features)) + np.outer(y, signal * shift / np.linalg.norm(shift))
    if "whole numbers" in quirks:
        X = X.round()
    if "binary" in quirks:
        X = (X > 0.5).astype(float)
    if "repeated rows" in quirks:
        X[: n_rows // 3] = X[-(n_rows // 3) :]
        y[1 : n_rows // 3] = y[-(n_rows // 3) + 1 :]
        y[:2] = True, False
    if "repeated columns" in quirks:
        X = np.hstack([X, X[:, :1], -X[:, -1:]])
    if "constant columns" in quirks:
        X = np.column_stack([np.zeros(n_rows), X, np.full(n_rows, 7.3)])
    if "offset" in quirks:
        X = X + 50
    if "unlike sizes" in quirks:
        X = X * random.permutation(np.geomspace(1e-3, 1e3, X.shape[1]))
    return X, y


@pytest.fixture(scope="session")
def oracle():
    return Oracle


@pytest.fixture(scope="session")
def problem():
    return make_problem
