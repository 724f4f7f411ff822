"""The L1-SVM, as an estimator and as a method."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.front import solve_weighted
from mosvm_core.models.binary import ClassWeight, LinearClassifier, require_positive
from mosvm_core.models.tuning import FitInput, Hyperparameters, Tuned, configure, grid
from mosvm_core.progress import Progress, silent


@dataclass(eq=False, repr=False)
class L1SVM(LinearClassifier):
    """Minimises ‖w‖₁ + C·Σξ exactly, with a free intercept. `LinearSVC` cannot fit this problem.

    Parameters
    ----------
    C : float, default=1.0
        The cost of slack. A smaller one leaves fewer weights.
    class_weight : "balanced" or dict, optional
        Multiplies each class's slack. Every point of the three-objective front is such a classifier.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features)
        The weights, of which those of unused features are exactly 0.
    intercept_ : ndarray of shape (1,)
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.

    Examples
    --------
    >>> L1SVM().fit([[-1, 5], [1, 5]], ["healthy", "ill"]).coef_.round(6).tolist()
    [[1.0, 0.0]]
    """

    C: float = 1.0
    class_weight: ClassWeight = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_positive("C", self.C)
        self.coef_, self.intercept_ = self._solve(X, y, [self.C])
        return self

    def _solve(
        self, X: ArrayLike, y: ArrayLike, C: list[float], progress: Progress = silent
    ) -> tuple[np.ndarray, np.ndarray]:
        rows, positive = self._training_rows(X, y)
        control, case = np.outer(self._class_weights(positive, self.class_weight), C)
        return solve_weighted(rows, positive, case, control, progress)


def _sweep(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[L1SVM]:
    """Every C on one warm model."""
    shared, costs = configure(L1SVM(), given), [setting["C"] for setting in settings]
    for C, coef, intercept in zip(
        costs, *shared._solve(given.X, given.y, costs, given.progress), strict=True
    ):
        shared.C, shared.coef_, shared.intercept_ = C, coef[None], intercept[None]
        yield copy(shared)


fit_l1svm = Tuned(_sweep, grid(C=[0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]), {"C": 0.8})
