"""LPSVM: min Σνξ + ‖w‖₁, by Newton's method on the exterior penalty of its dual.

The dual is max Σu subject to |Xᵀ(y∘u)| ≤ 1, y·u = 0 and 0 ≤ u ≤ ν. Fung and Mangasarian (2004) replace the
constraints by their squared violations, and read (w, γ) off those violations. That is exact once the penalty
is steep enough, but by then Newton's method crawls. So the penalty starts gentle, and after each minimum it
is shifted by the estimate of (w, γ, ξ) and made steeper, until the duality gap proves the answer.
"""

import numpy as np

from mosvm_core.models.proximal.squared import unsolved
from mosvm_core.models.proximal.system import solve_positive

GAP = 2e-4
_LARGEST_GAP = 1e-3  # still accepted once the rounds have run out
_MAX_ROUNDS = 300
_MAX_STEPS = 200
_EASY_STEPS = 5
_COLUMN_NORM = 4.0  # the weight of a feature's constraint against a row's bounds


class _Penalty:
    """−Σu + σ/2‖excess‖² + δ/2‖u − anchor‖², where excess is how far (Bu, u) + shift is out of bounds."""

    def __init__(self, X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> None:
        self.y, self.nu, self.size = y, nu, X.shape[1] + 1
        # Centring and scaling the constraints leaves the programme as it was, and conditions the penalty.
        self.mean = X.mean(axis=0)
        self.B = np.vstack([(X - self.mean).T * (np.ptp(X, axis=0) > 0)[:, None], -np.ones(len(y))]) * y
        norms = np.linalg.norm(self.B, axis=1)
        self.scale = _COLUMN_NORM / np.where(norms > 0, norms, 1)
        self.B = np.ascontiguousarray(self.B * self.scale[:, None])
        self.limits = np.append(self.scale[:-1], 0)
        self.low, self.high = np.append(-self.limits, np.zeros(len(y))), np.append(self.limits, nu)
        self.gram = self.B @ self.B.T if self.size <= len(y) else None

    def excess(self, values: np.ndarray) -> np.ndarray:
        return values - np.minimum(np.maximum(values, self.low), self.high)

    def minimise(
        self, anchor: np.ndarray, multipliers: np.ndarray, sigma: float, delta: float
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """The minimum, the new multipliers, and the Newton steps that it took."""
        u, size, ratio = anchor, self.size, delta / sigma
        values = np.concatenate([self.B @ u, u]) + multipliers / sigma
        excess = self.excess(values)
        for count in range(_MAX_STEPS):
            active = excess[:size] != 0
            active[-1] = True  # y·u = 0 is an equation
            rows, drift = self.B[active], ratio * (u - anchor)
            smooth = drift - 1 / sigma
            gradient = excess[:size][active] @ rows + excess[size:] + smooth  # divided by σ
            if count and gradient @ gradient <= 0.1 * (drift @ drift) + 1e-18 / sigma**2:
                break
            step = -self._newton(rows, active, excess[size:] != 0, ratio, gradient)
            change = np.concatenate([self.B @ step, step])
            length, excess = self._search(values, change, gradient @ step, smooth @ step, ratio * step @ step)
            u, values = u + length * step, values + length * change
        return u, sigma * excess, count

    def _newton(
        self, rows: np.ndarray, active: np.ndarray, outside: np.ndarray, ratio: float, gradient: np.ndarray
    ) -> np.ndarray:
        """Solve (rowsᵀrows + diagonal) step = gradient, on the smaller side."""
        diagonal = outside + ratio
        if len(rows) >= len(diagonal):
            return solve_positive(rows.T @ rows + np.diag(diagonal), gradient)
        if self.gram is None:
            matrix = (rows / diagonal) @ rows.T
        else:  # all but a few rows are outside their bounds, and so share one diagonal value
            inside = rows.compress(~outside, axis=1)
            matrix = (self.gram[active][:, active] + inside @ inside.T / ratio) / (1 + ratio)
        matrix.flat[:: len(matrix) + 1] += 1
        return (gradient - solve_positive(matrix, rows @ (gradient / diagonal)) @ rows) / diagonal

    def _search(
        self, values: np.ndarray, change: np.ndarray, descent: float, linear: float, quadratic: float
    ) -> tuple[float, np.ndarray]:
        """Where the piecewise quadratic is least along a step: bracketed Newton on its slope."""
        short, long, trial, squares = 0.0, np.inf, 1.0, change * change
        for _ in range(40):
            length, excess = trial, self.excess(values + trial * change)
            slope = excess @ change + linear + quadratic * length
            if abs(slope) <= 0.01 * abs(descent):
                break
            short, long = (short, length) if slope > 0 else (length, long)
            trial = length - slope / (squares @ (excess != 0) + quadratic)
            if not short < trial < long:
                trial = (short + min(long, 3 * length)) / 2
        return length, excess

    def primal_value(self, z: np.ndarray) -> float:
        return np.abs(z) @ self.limits + self.nu @ np.maximum(1 - z @ self.B, 0)

    def dual_value(self, u: np.ndarray) -> float:
        """A lower bound on the optimum: the value of u once it is shrunk to meet every constraint."""
        u = u.clip(0, self.nu)
        positive, negative = u @ (self.y > 0), u @ (self.y < 0)
        if not (least := min(positive, negative)):
            return 0.0
        u *= np.where(self.y > 0, least / positive, least / negative)
        return 2 * least / max(1, np.abs(self.B @ u / self.scale)[:-1].max())


def solve_lpsvm(X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """z = (w, γ), with an objective that is proven to be close to the optimum."""
    penalty = _Penalty(X, y, nu)
    u, multipliers = np.zeros(len(y)), np.zeros(len(penalty.low))
    unit = 1 / nu.mean()
    sigma, delta = 3 * unit, unit
    best, upper, lower = multipliers[: penalty.size], nu.sum(), 0.0
    for _ in range(_MAX_ROUNDS):
        u, multipliers, steps = penalty.minimise(u, multipliers, sigma, delta)
        if (value := penalty.primal_value(multipliers[: penalty.size])) < upper:
            best, upper = multipliers[: penalty.size], value
        lower = max(lower, penalty.dual_value(u))
        if upper - lower <= GAP * upper:
            break
        if steps <= _EASY_STEPS:
            size = max(u.max(), 1e-12 / unit)  # far below ν where the classes can be separated
            sigma, delta = min(5 * sigma, 1e4 / size), max(delta / 1.5, 1e-6 / size)
    if upper - lower > _LARGEST_GAP * upper:
        raise unsolved("LPSVM")
    z = best * penalty.scale
    z[-1] += penalty.mean @ z[:-1]
    return z
