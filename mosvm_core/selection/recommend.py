"""The default rule for taking a classifier from a front."""

import numpy as np

from mosvm_core.front import Front
from mosvm_core.progress import Progress, silent
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import best_point
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.threshold import balanced_threshold


def recommend(problem: Problem, front: Front, progress: Progress = silent) -> Choice:
    """A blend of the points that weigh both classes alike; under the published protocol, the best point."""
    if problem.published:
        return best_point(problem, front)
    y, X = problem.y[problem.train], problem.matrix(problem.train)
    called = (front.scores(X) > 0).mean(axis=0)
    points = np.argsort(np.abs(called - (y.mean() + 0.5) / 2))[:20]
    threshold = balanced_threshold(y, front.scores(X)[:, points].mean(axis=1))
    shares = (1 / len(points),) * len(points)
    return Choice(tuple(points.tolist()), "blend", shares, threshold, "It averages the balanced points.")
