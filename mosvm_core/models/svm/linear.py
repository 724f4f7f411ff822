"""The estimators that the front's linear programme solves."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import check_consistent_length

from mosvm_core.front import solve_weighted, two_objective_front
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, require_count, require_positive
from mosvm_core.selection.candidates import apply_procedure
from mosvm_core.selection.metrics import g_means
from mosvm_core.selection.problem import INNER_FOLDS, PlainProblem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings


class _Linear(BinaryClassifier):
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._new_rows(X) @ self.coef_[0] + self.intercept_[0]


class TSVM(_Linear):
    """Computes the front, then blends its class-balanced points by inner cross-validation.

    X is used as given, so scale it first. The threshold aims at the best g-mean, not the best accuracy.
    After `fit`, `front_` holds every trade-off and `choice_` the one that was taken.
    """

    def __init__(
        self, n_points: int = 200, max_norm: float | None = None, random_state: int | None = 0
    ) -> None:
        self.n_points = n_points
        self.max_norm = max_norm
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        require_count("n_points", self.n_points)
        rows, positive = self._training_rows(X, y)
        check_consistent_length(rows, groups)
        seed = self.random_state if self.random_state is not None else np.random.default_rng().integers(2**31)
        procedure = Procedure(Settings(int(seed), n_points=self.n_points, max_norm=self.max_norm))
        problem = PlainProblem.of(rows, positive, None if groups is None else np.asarray(groups), procedure)
        candidates, self.choice_ = apply_procedure(problem)
        self.front_ = candidates.front
        coef, intercept = self.choice_.linear(self.front_)
        self.coef_, self.intercept_ = coef[None, :], np.array([intercept])
        return self


class BSVM(_Linear):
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
        for train, held_out in _inner_folds(positive, self.random_state):
            coef, intercept = solve_weighted(rows[train], positive[train], *costs.T * len(rows) / len(train))
            scores[held_out] = rows[held_out] @ coef.T + intercept
        # The first point is w = 0, whose cost sits where other classifiers tie with it.
        scores[:, 0] = self.intercept_path_[0]
        self.point_ = int(np.argmax(g_means(positive, scores)))
        self.coef_, self.intercept_ = self.coef_path_[[self.point_]], self.intercept_path_[[self.point_]]
        return self


class L1SVM(_Linear):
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


def _inner_folds(positive: np.ndarray, seed: int | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """(training, held-out) pairs: fewer, or none, where a class is scarce."""
    if (n_folds := int(min(INNER_FOLDS, positive.sum(), (~positive).sum()))) < 2:
        return []
    return list(StratifiedKFold(n_folds, shuffle=True, random_state=seed).split(positive, positive))
