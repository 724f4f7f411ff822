"""The two-objective SVM: the front of ‖w‖₁ against total slack."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold

from mosvm_core.front import solve_weighted, two_objective_front
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, require_count
from mosvm_core.selection.metrics import g_means
from mosvm_core.selection.problem import INNER_FOLDS


class BSVM(BinaryClassifier):
    """Computes the two-objective front, and takes the point with the best g-mean in inner cross-validation.

    After `fit`, `coef_path_` and `intercept_path_` hold the front in order of ‖w‖₁, and `point_` is the
    index that was taken. A tie goes to the smaller model.
    """

    def __init__(
        self, n_points: int = 30, class_weight: ClassWeight = None, random_state: int | None = 0
    ) -> None:
        self.n_points = n_points
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("n_points", self.n_points)
        rows, positive = self._training_rows(X, y)
        weights = self._row_weights(positive, self.class_weight)
        self.coef_path_, self.intercept_path_, costs = two_objective_front(
            rows, positive, self.n_points, (weights[positive][0], weights[~positive][0])
        )
        scores = rows @ self.coef_path_.T + self.intercept_path_  # all there is when a class has one row
        if (n_folds := int(min(INNER_FOLDS, positive.sum(), (~positive).sum()))) > 1:
            splitter = StratifiedKFold(n_folds, shuffle=True, random_state=self.random_state)
            for train, held_out in splitter.split(rows, positive):
                coef, intercept = solve_weighted(
                    rows[train], positive[train], *costs.T * len(rows) / len(train)
                )
                scores[held_out] = rows[held_out] @ coef.T + intercept
        # The first point is w = 0, whose cost sits where other classifiers tie with it.
        scores[:, 0] = self.intercept_path_[0]
        self.point_ = int(np.argmax(g_means(positive, scores)))
        self.coef_, self.intercept_ = self.coef_path_[[self.point_]], self.intercept_path_[[self.point_]]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._new_rows(X) @ self.coef_[0] + self.intercept_[0]
