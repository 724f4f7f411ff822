"""The methods that the front's linear programme solves: the T-SVM, the L1-SVM and the B-SVM."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.front import solve_weighted, two_objective_front
from mosvm_core.models.method import Fitted
from mosvm_core.models.tuning import Sample, Settings, Tuned, describe, grid, on_fewer_rows, sample_of
from mosvm_core.progress import Progress
from mosvm_core.selection.candidates import apply_procedure
from mosvm_core.selection.metrics import g_means
from mosvm_core.selection.problem import Problem

FRONT_POINTS = 30


def fit_tsvm(problem: Problem, progress: Progress) -> Fitted:
    candidates, choice = apply_procedure(problem, progress)
    coef, intercept = choice.linear(candidates.front)
    return Fitted(
        lambda rows: problem.matrix(rows) @ coef + intercept, choice.title, candidates.guide(choice)
    )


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
    solved = solve_weighted(sample.X, sample.y, C * positive, C * negative, sample.progress)
    return map(_Hyperplane, *solved)


def _two_objective_points(settings: Sequence[Settings], sample: Sample) -> list[_Hyperplane]:
    """A setting is a position along the front, from 0 at w = 0 to 1 at its far end."""
    negative, positive = sample.class_weights
    coef, intercept, _ = two_objective_front(
        sample.X, sample.y, FRONT_POINTS, (positive, negative), sample.progress
    )
    last = len(coef) - 1  # on a front of few corners, no setting may fall back to w = 0
    points = [min(max(round(setting["position"] * last), 1), last) for setting in settings]
    return [_Hyperplane(coef[point], intercept[point]) for point in points]


_POSITIONS = grid(position=np.linspace(0, 1, FRONT_POINTS)[1:].tolist())


def _fit_bsvm(problem: Problem, progress: Progress) -> Fitted:
    if problem.settings.rivals.tuned:
        return Tuned(_two_objective_points, _POSITIONS, {})(problem, progress)
    # The paper picks its point as it picks the T-SVM's: by the best validation g-mean.
    points = _two_objective_points(_POSITIONS, sample_of(problem, progress, "Fitting"))
    X, y = problem.matrix(problem.validation), problem.y[problem.validation]
    merits = g_means(y, np.column_stack([point.decision_function(X) for point in points]))
    best = int(merits.argmax())
    return Fitted(
        lambda rows: points[best].decision_function(problem.matrix(rows)),
        describe(_POSITIONS[best]),
        float(merits[best]),
        points[best],
    )


fit_bsvm = on_fewer_rows(_fit_bsvm)
fit_l1svm = Tuned(_l1_svms, grid(C=[0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0]), {"C": 0.8})
