"""PSVM, SSVM and NSVM. Each takes X, signs y = ±1 and each row's ν, and returns z = (w, γ).

With H = diag(y)[X, −1] and e all ones, the slacks are e − Hz.
"""

from collections.abc import Callable
from functools import cache, partial

import numpy as np
from scipy.special import expit

from mosvm_core.errors import InputError
from mosvm_core.models.proximal.system import Design

MAX_STEPS = 500
_BEND = 30  # this many smoothing widths from 0, the smooth plus function equals the true one to rounding
_FULL_STEPS = 100
_LENGTHS = [0.5**halvings for halvings in range(50)]


def solve_psvm(X: np.ndarray, y: np.ndarray, nu: np.ndarray) -> np.ndarray:
    """Minimise ½Σν(e − Hz)² + ½‖z‖²: one linear system."""
    return Design(X).ridge(nu, y)[0]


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
        shift, bend = np.zeros(len(y)), _near_bend(slack, width)
        if len(bend):
            plus, slope = _smooth_plus(slack[bend], width), expit(slack[bend] / width)
            pull[bend] = plus * slope
            curvature[bend] = slope * (slope + plus / width * (1 - slope))
            shift[bend] = pull[bend] / curvature[bend] - slack[bend]

        next_z, residuals = design.ridge(nu * curvature, y * (1 + shift))
        next_slack = y * residuals - shift
        step, slack_step = next_z - z, next_slack - slack
        descent = z @ step + nu * pull @ slack_step
        settled = -descent <= 1e-10 * value
        # A row that changes sides changes the next step, however little this one gains.
        if (settled or not len(bend)) and _same_sides(next_slack, slack > 0, _BEND * width):
            return next_z
        length, value = (1.0, objective(1.0)) if settled else _armijo(objective, value, descent)
        z, slack = z + length * step, slack + length * slack_step
    raise unsolved("SSVM")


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
        next_z, residuals = design.ridge(weights, y)
        slack = y * residuals
        if _same_sides(slack, free, negligible):
            return next_z
        next_u, next_residual = weights * slack, -slack * ~free
        if count < _FULL_STEPS:  # each row ends with u or its residual at 0, so α cannot change the test
            u, z, residual, free = next_u, next_z, next_residual, next_residual < next_u
        else:  # full steps are much the quickest, but can cycle
            ends = np.array([[u, residual], [next_u - u, next_residual - residual]])
            merit = partial(_implicit_lagrangian, ends, alpha())
            length, _ = _armijo(merit, merit(0), (merit(1e-7) - merit(0)) / 1e-7)
            (u, residual), z = ends[0] + length * ends[1], z + length * (next_z - z)
            free = residual < alpha() * u
    raise unsolved("NSVM")


def _same_sides(slack: np.ndarray, positive: np.ndarray, negligible: float) -> bool:
    """Whether the rows that a step took to have a slack are those that have one after it."""
    return np.abs(slack[(slack > 0) != positive]).max(initial=0) < negligible


def _implicit_lagrangian(ends: np.ndarray, alpha: float, length: float) -> float:
    """The convex function, along a Newton step, whose only stationary point is the root of h."""
    u, residual = ends[0] + length * ends[1]
    plus = np.maximum(residual - alpha * u, 0)
    return (u @ (residual - 1) + (plus @ plus - residual @ residual) / alpha) / 2


def _negligible_slack(X: np.ndarray, nu: np.ndarray) -> float:
    """Where the classes can be separated, the slacks that hold the answer are about 1 / ν‖x‖²."""
    some = X[:: -(-len(X) // 16)]
    return min(1e-6 / float(nu.max() * (1 + np.vdot(some, some) / len(some))), 1e-7)


def _smooth_plus(x: np.ndarray, width: float) -> np.ndarray:
    plus = np.maximum(x, 0)
    if len(bend := _near_bend(x, width)):
        plus[bend] = width * np.logaddexp(0, x[bend] / width)
    return plus


def _near_bend(x: np.ndarray, width: float) -> np.ndarray:
    return (np.abs(x) < _BEND * width).nonzero()[0]


def _armijo(objective: Callable[[float], float], value: float, slope: float) -> tuple[float, float]:
    """The first of the lengths 1, ½, ¼, ... that gains a fair share of what the slope promises."""
    for length in _LENGTHS:
        if (reached := objective(length)) <= value + 1e-4 * length * slope:
            break
    return length, reached


def unsolved(name: str) -> InputError:
    return InputError(f"{name} cannot reach its optimum on features this large. Scale them, or lower nu.")
