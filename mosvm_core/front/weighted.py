"""The class-weighted L1-SVM: min ‖w‖₁ + C+·Σξ+ + C−·Σξ−."""

from itertools import chain, islice

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.blas import one_blas_thread
from mosvm_core.errors import InputError
from mosvm_core.front.prices import Prices
from mosvm_core.front.solvers import load_solver, solvers
from mosvm_core.front.training import Pulse, SolverError, Training
from mosvm_core.progress import Progress, silent


class WeightedSums:
    """Proven L1-SVMs, each solved from the last."""

    def __init__(self, training: Training, pulse: Pulse) -> None:
        self._training, self._pulse = training, pulse
        self._solver = next(solvers(training, pulse))

    def solve(self, costs: np.ndarray, start: np.ndarray | None = None) -> np.ndarray:
        """The solution that minimises ‖w‖₁ + costs·(Σξ+, Σξ−)."""
        for solver in chain([self._solver], islice(solvers(self._training, self._pulse), 1, None)):
            start, duals = solver.weighted(costs, start)
            if self._is_proven(np.append(1, costs), start, duals):
                return start
        raise SolverError

    def _is_proven(self, weights: np.ndarray, solution: np.ndarray, duals: np.ndarray) -> bool:
        training = self._training
        [objectives], [plane] = training.objectives(solution[None]), training.planes(duals[None])
        value = weights @ objectives
        # Where the plane weighs an objective more than was asked, the solution could gain that much by it.
        bound = plane[3] - np.maximum(plane[:3] - weights, 0) @ objectives
        return bool(value - bound <= 1e-7 * value + 1e-11 * weights[1:] @ training.counts)


def solve_weighted(
    X: ArrayLike,
    y: ArrayLike,
    c_positive: ArrayLike,
    c_negative: ArrayLike,
    progress: Progress = silent,
    *,
    prices: Prices | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """Fit one L1-SVM, min ‖w‖₁ + C+·Σξ+ + C−·Σξ−, for each pair of costs.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        Used as given, with no scaling.
    y : array-like of shape (n_rows,)
        True for the positive class.
    c_positive, c_negative : float or array-like of shape (k,)
        The costs of each class's slack. Neighbouring pairs in turn are the quickest.
    prices : Prices, optional
        What each feature's weight costs in ‖w‖₁, and which sign it may take.
    progress : callable, optional
        Takes the fraction done and the current step. It may raise to stop the work.

    Returns
    -------
    coef : ndarray of shape (k, n_features)
    intercept : ndarray of shape (k,)

    Examples
    --------
    >>> coef, intercept = solve_weighted([[0], [1], [3], [4]], [False, False, True, True], 10, 10)
    >>> coef.round(6), intercept.round(6)
    (array([[1.]]), array([-2.]))
    """
    training = Training.of(X, y, prices=prices)
    pairs = np.column_stack(np.broadcast_arrays(np.ravel(c_positive), np.ravel(c_negative))).astype(float)
    if not (np.isfinite(pairs) & (pairs > 0)).all():
        raise InputError(f"C+ and C− must be finite and above 0; got {pairs.min()} to {pairs.max()}.")
    load_solver(progress)
    solutions = np.empty((len(pairs), training.n_columns + 1))
    done = 0
    with one_blas_thread():
        sums = WeightedSums(training, lambda: progress(done / len(pairs), "Fitting L1-SVMs"))
        for done, pair in enumerate(pairs):
            solutions[done] = sums.solve(pair)
    return training.classifiers(solutions)
