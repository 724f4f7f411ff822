"""PSVM, SSVM and NSVM. Each takes X, signs y = ±1 and each row's ν, and returns z = (w, γ).

With H = diag(y)[X, −1] and e all ones, the slacks are e − Hz.
"""

import warnings
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning

from mosvm_core.models.proximal.system import Design

MAX_STEPS = 500
_BEND = 30  # this many smoothing widths from 0, the smooth plus function equals the true one to rounding
_FULL_STEPS = 100
_LENGTHS = [0.5**halvings for halvings in range(50)]


def solve_psvm(X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """Minimise ½Σν(e − Hz)² + ½‖z‖²: one linear system."""
    return Design(X).ridge(nu, y)


def solve_ssvm(X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """Minimise ½Σν p(e − Hz)² + ½‖z‖², where p is a smooth plus function, by Newton and Armijo."""
    design = Design(X)
    z, slack = np.zeros(design.size), np.ones(len(y))
    width = _negligible_slack(X, nu)

    def objective(length: float) -> float:
        plus, point = _smooth_plus(slack + length * slack_step, width), z + length * step
        return (nu * plus @ plus + point @ point) / 2

    value = nu.sum() / 2
    for _ in range(MAX_STEPS):
        # The first and second derivatives of ½p², which are the slack and 1 away from the bend.
        pull, curvature = np.maximum(slack, 0), (slack > 0).astype(float)
        targets, bend = y.copy(), np.abs(slack) < _BEND * width
        if bend.any():
            plus, slope = _smooth_plus(slack[bend], width), expit(slack[bend] / width)
            pull[bend] = plus * slope
            curvature[bend] = slope * (slope + plus / width * (1 - slope))
            targets[bend] *= 1 - slack[bend] + pull[bend] / curvature[bend]

        step = design.ridge(nu * curvature, targets) - z
        slack_step = -y * design.scores(step)
        descent = z @ step + nu * pull @ slack_step
        if -descent <= 1e-10 * value:
            return z + step
        length, value = _armijo(objective, value, descent)
        z, slack = z + length * step, slack + length * slack_step
    warn_unfinished("SSVM")
    return z


def solve_nsvm(X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """Solve the dual of SSVM's unsmoothed problem, min ½uᵀQu − eᵀu over u ≥ 0, with Q = I/ν + HHᵀ.

    This is finite Newton on h(u) = (Qu − e) − ((Q − αI)u − e)₊ = 0. Q is never formed.
    """
    design = Design(X)
    alpha = cache(lambda: 1.1 * (1 + design.squared_norm(nu)) / nu.min())  # a little above ‖Q‖
    u, z, residual = np.zeros(len(y)), np.zeros(design.size), -np.ones(len(y))  # z = Hᵀu, residual = Qu − e
    free, negligible = np.ones(len(y), dtype=bool), _negligible_slack(X, nu)

    for count in range(MAX_STEPS):
        # Newton's equations set u to 0 where the plus function is active, and Qu − e to 0 elsewhere.
        weights = nu * free
        next_z = design.ridge(weights, y)
        slack = 1 - y * design.scores(next_z)
        next_u, next_residual = weights * slack, -slack * ~free
        if np.abs(slack[(slack > 0) != free]).max(initial=0) < negligible:
            return next_z
        if count < _FULL_STEPS:  # each row ends with u or its residual at 0, so α cannot change the test
            u, z, residual, free = next_u, next_z, next_residual, next_residual < next_u
        else:  # full steps are much the quickest, but can cycle
            ends = np.array([[u, residual], [next_u - u, next_residual - residual]])
            merit = partial(_implicit_lagrangian, ends, alpha())
            length, _ = _armijo(merit, merit(0), (merit(1e-7) - merit(0)) / 1e-7)
            (u, residual), z = ends[0] + length * ends[1], z + length * (next_z - z)
            free = residual < alpha() * u
    warn_unfinished("NSVM")
    return z


def _implicit_lagrangian(ends: np.ndarray, alpha: float, length: float) -> float:
    """The convex function, along a Newton step, whose only stationary point is the root of h."""
    u, residual = ends[0] + length * ends[1]
    plus = np.maximum(residual - alpha * u, 0)
    return (u @ (residual - 1) + (plus @ plus - residual @ residual) / alpha) / 2


def _negligible_slack(X: np.ndarray, nu: np.ndarray) -> float:
    """Where the classes can be separated, the slacks that hold the answer are about 1 / ν‖x‖²."""
    some = X[:: -(-len(X) // 16)]
    return float(np.clip(1e-4 / (nu.max() * (1 + np.vdot(some, some) / len(some))), 1e-14, 1e-6))


def _smooth_plus(x: np.ndarray, width: float) -> np.ndarray:
    plus = np.maximum(x, 0)
    bend = np.flatnonzero(np.abs(x) < _BEND * width)
    plus[bend] = width * np.logaddexp(0, x[bend] / width)
    return plus


def _armijo(objective: Callable[[float], float], value: float, slope: float) -> tuple[float, float]:
    """The first of the lengths 1, ½, ¼, ... that gains a fair share of what the slope promises."""
    for length in _LENGTHS:
        if (reached := objective(length)) <= value + 1e-4 * length * slope:
            break
    return length, reached


def warn_unfinished(name: str) -> None:
    warnings.warn(f"{name} did not converge. Scale the features, or lower nu.", ConvergenceWarning, 2)
