"""The T-SVM's two nearest relatives as rivals: the L1-SVM, and the front with one total slack."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.front import solve_weighted
from mosvm_core.models.method import Method
from mosvm_core.models.tuning import Sample, Settings, Tuned, grid


@dataclass(frozen=True, eq=False)
class _Hyperplane:
    coef: np.ndarray
    intercept: float

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return X @ self.coef + self.intercept


def _l1_svms(settings: Sequence[Settings], sample: Sample) -> Iterator[_Hyperplane]:
    """Every C on one warm model."""
    C = np.array([setting["C"] for setting in settings])
    negative, positive = sample.class_weights
    solved = solve_weighted(sample.X, sample.y, C * positive, C * negative, lambda *_: sample.pulse())
    return map(_Hyperplane, *solved)


L1SVM = Method(
    "l1svm",
    "L1-SVM",
    "A linear SVM whose penalty drives most weights to zero.",
    Tuned(_l1_svms, grid(C=[0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]), {"C": 0.8}),
)
