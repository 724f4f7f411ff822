"""The hinge-loss SVM with an L1 penalty."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.front import solve_weighted
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, require_positive


class L1SVM(BinaryClassifier):
    """Minimises ‖w‖₁ + C·Σξ exactly, with a free intercept. `LinearSVC` cannot fit this problem.

    With `class_weight`, each class's slack is multiplied by its weight: every point of the three-objective
    front is such a classifier.
    """

    def __init__(self, C: float = 1.0, class_weight: ClassWeight = None) -> None:
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_positive("C", self.C)
        rows, positive = self._training_rows(X, y)
        costs = self.C * self._row_weights(positive, self.class_weight)
        self.coef_, self.intercept_ = solve_weighted(rows, positive, costs[positive][0], costs[~positive][0])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._new_rows(X) @ self.coef_[0] + self.intercept_[0]
