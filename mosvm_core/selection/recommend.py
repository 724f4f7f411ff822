"""From a Problem to its front, and the default rule for taking a classifier from it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from mosvm_core.front import Front, compute_front
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.blend import STEP, Blend, Rows, blend_front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import best_point, score_choice
from mosvm_core.selection.problem import Problem, fit_features_of


def front_of(
    problem: Problem,
    progress: Progress = silent,
    *,
    n_points: int = 200,
    max_norm: float | None = None,
    on_partial: Callable[[Front], None] | None = None,
) -> Front:
    """The front of the training rows, under the problem's features and protocol."""
    problem.features(portion(progress, 0, 0.2))
    return compute_front(
        problem.matrix(problem.train),
        problem.y[problem.train],
        n_points=n_points,
        max_norm=max_norm,
        published=problem.published,
        progress=portion(progress, 0.2, 1),
        on_partial=on_partial,
    )


def recommend(problem: Problem, front: Front, progress: Progress = silent) -> Choice:
    """A blend of points with its own threshold; under the published protocol, the best validation point."""
    return recommendation(problem, front, progress).choice


def recommendation(problem: Problem, front: Front, progress: Progress = silent) -> Blend:
    """The recommended choice, with the optimistic g-mean that led to it."""
    if problem.published:
        choice = best_point(problem, front)
        return Blend(choice, score_choice(problem, front, choice).validation.g_mean)
    fit_features_of(problem.inner, portion(lambda done, _: progress(done, STEP), 0, 0.3))
    train, validation = _train_and_held_out(problem)
    folds = [partial(_train_and_held_out, fold) for fold in problem.inner]
    return blend_front(front, train, folds, validation, portion(progress, 0.3, 1))


def _train_and_held_out(problem: Problem) -> tuple[Rows, Rows]:
    def labelled(rows: np.ndarray) -> Rows:
        return problem.matrix(rows), problem.y[rows]

    return labelled(problem.train), labelled(problem.validation)
