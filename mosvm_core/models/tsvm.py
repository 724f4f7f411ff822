"""The three-objective SVM: its front, then the recommended choice."""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import StratifiedKFold

from mosvm_core.front import compute_front
from mosvm_core.models.binary import BinaryClassifier, require_count
from mosvm_core.models.method import Fitted, Method
from mosvm_core.progress import Progress, portion
from mosvm_core.selection.blend import Rows, blend_front
from mosvm_core.selection.problem import INNER_FOLDS, Problem
from mosvm_core.selection.recommend import recommendation


class TSVM(BinaryClassifier):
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

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("n_points", self.n_points)
        rows, positive = self._training_rows(X, y)
        self.front_ = compute_front(rows, positive, n_points=self.n_points, max_norm=self.max_norm)

        def fold(train: np.ndarray, held_out: np.ndarray, progress: Progress) -> tuple[Rows, Rows]:
            return (rows[train], positive[train]), (rows[held_out], positive[held_out])

        folds = []
        if (n_folds := int(min(INNER_FOLDS, positive.sum(), (~positive).sum()))) > 1:
            splitter = StratifiedKFold(n_folds, shuffle=True, random_state=self.random_state)
            folds = [partial(fold, *parts) for parts in splitter.split(rows, positive)]
        self.choice_ = blend_front(self.front_, (rows, positive), folds).choice
        coef, intercept = self.choice_.linear(self.front_)
        self.coef_, self.intercept_ = coef[None, :], np.array([intercept])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._new_rows(X) @ self.coef_[0] + self.intercept_[0]


def _fit(problem: Problem, progress: Progress) -> Fitted:
    problem.features(portion(progress, 0, 0.1))
    X, y = problem.matrix(problem.train), problem.y[problem.train]
    front = compute_front(X, y, published=problem.published, progress=portion(progress, 0.1, 0.7))
    found = recommendation(problem, front, portion(progress, 0.7, 1))
    coef, intercept = found.choice.linear(front)
    return Fitted(lambda rows: problem.matrix(rows) @ coef + intercept, found.choice.title, found.g_mean)


METHOD = Method("tsvm", "T-SVM", "The three-objective SVM, with the recommended choice from its front.", _fit)
