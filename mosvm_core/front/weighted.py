"""The class-weighted L1-SVM, solved through its dual."""

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.front.highs import Model, Pulse, SolverError, compressed
from mosvm_core.front.training import Training
from mosvm_core.progress import Progress, silent


class WeightedModel:
    def __init__(self, training: Training, pulse: Pulse) -> None:
        self._model = Model(pulse)
        n = training.n_rows
        limit = np.append(training.price, 0)
        self._model.load(-np.ones(n), (np.zeros(n), np.ones(n)), (-limit, limit), compressed(training.signed))

    def solve(self, costs: np.ndarray) -> np.ndarray:
        n = len(costs)
        self._model.highs.changeColsBounds(n, np.arange(n, dtype=np.int32), np.zeros(n), costs)
        if not (self._model.run() or self._model.run_afresh(True)):
            raise SolverError
        return -np.array(self._model.highs.getSolution().row_dual)


def solve_weighted(
    X: ArrayLike, y: ArrayLike, c_positive: ArrayLike, c_negative: ArrayLike, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    training = Training.of(X, y)
    pairs = np.column_stack(np.broadcast_arrays(np.ravel(c_positive), np.ravel(c_negative))).astype(float)
    solutions: list[np.ndarray] = []
    model = WeightedModel(training, lambda: progress(len(solutions) / len(pairs), "Fitting L1-SVMs"))
    for pair in pairs:
        solutions.append(model.solve(training.by_class(pair)))
    return training.classifiers(np.array(solutions))
