"""The class-weighted L1-SVM, min ‖w‖₁ + C+·Σξ+ + C−·Σξ−, solved through its dual."""

import numpy as np
from highspy import HighsBasis
from numpy.typing import ArrayLike

from mosvm_core.errors import InputError
from mosvm_core.front.highs import Model, Pulse, SolverError, compressed
from mosvm_core.front.training import Training, without_dust
from mosvm_core.progress import Progress, silent


class WeightedModel:
    """max Σα subject to 0 <= α <= costs, |Xᵀ(α∘y)| <= 1 and α·y = 0, whose row duals are (w, b).

    Its basis has one row a feature, not one a sample, and a change of costs keeps that basis warm.
    """

    def __init__(self, training: Training, pulse: Pulse) -> None:
        self._training = training
        self._limits = np.append(training.price, 0)
        self._model = Model(pulse)
        zeros = np.zeros(training.n_rows)
        self._model.load(
            zeros - 1, (zeros, zeros), (-self._limits, self._limits), compressed(training.signed)
        )

    @property
    def basis(self) -> HighsBasis:
        """Where the next solve starts."""
        return self._model.highs.getBasis()

    @basis.setter
    def basis(self, basis: HighsBasis) -> None:
        self._model.highs.setBasis(basis)

    def solve(self, costs: np.ndarray) -> np.ndarray:
        """The solution that minimises ‖w‖₁ + costs·ξ."""
        training, highs = self._training, self._model.highs
        size = training.sized(np.array([1, costs.max()]))[0]
        bounds, limits = size * costs, size * self._limits
        highs.changeColsBounds(len(bounds), np.arange(len(bounds), dtype=np.int32), 0 * bounds, bounds)
        rows = np.arange(len(limits), dtype=np.int32)
        highs.changeRowsBounds(len(rows), rows, -limits, limits)  # type: ignore[attr-defined]
        for solved in self._model.attempts():
            if solved:
                solution = -np.array(highs.getSolution().row_dual)
                value = limits @ np.abs(solution) + bounds @ np.maximum(1 - training.signed @ solution, 0)
                if abs(value + highs.getObjectiveValue()) <= 1e-7 * value + 1e-11 * bounds.sum():
                    return without_dust(solution)
        raise SolverError


def solve_weighted(
    X: ArrayLike, y: ArrayLike, c_positive: ArrayLike, c_negative: ArrayLike, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """One L1-SVM for each pair of costs: coefficients (k, n_features) and intercepts (k,).

    `y` is True for the positive class. Neighbouring costs in turn are the quickest.
    """
    training = Training.of(X, y)
    pairs = np.column_stack(np.broadcast_arrays(np.ravel(c_positive), np.ravel(c_negative))).astype(float)
    if not (np.isfinite(pairs) & (pairs > 0)).all():
        raise InputError(f"C+ and C− must be finite and above 0; got {pairs.min()} to {pairs.max()}.")
    solutions = np.empty((len(pairs), training.n_columns + 1))
    done = 0
    model = WeightedModel(training, lambda: progress(done / len(pairs), "Fitting L1-SVMs"))
    for done, pair in enumerate(pairs):
        solutions[done] = model.solve(training.by_class(pair))
    return training.classifiers(solutions)
