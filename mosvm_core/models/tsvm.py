"""The three-objective SVM as a method: its front, then the recommended choice."""

from mosvm_core.front import compute_front
from mosvm_core.models.method import Fitted, Method
from mosvm_core.progress import Progress, portion
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.recommend import recommend


def _fit(problem: Problem, progress: Progress) -> Fitted:
    X, y = problem.matrix(problem.train), problem.y[problem.train]
    front = compute_front(X, y, published=problem.published, progress=portion(progress, 0, 0.6))
    choice = recommend(problem, front, portion(progress, 0.6, 1))
    rows = problem.validation
    return Fitted(
        lambda rows: choice.scores(front, problem.matrix(rows)),
        choice.title,
        measure(problem.y[rows], choice.scores(front, problem.matrix(rows))).g_mean,
    )


METHOD = Method("tsvm", "T-SVM", "The three-objective SVM, with the recommended choice from its front.", _fit)
