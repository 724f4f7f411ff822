"""The default rule for taking a classifier from a front."""

from functools import partial

import numpy as np

from mosvm_core.front import Front
from mosvm_core.progress import Progress, silent
from mosvm_core.selection.blend import STEP, Blend, Rows, blend_front
from mosvm_core.selection.choice import Choice
from mosvm_core.selection.points import best_point, score_choice
from mosvm_core.selection.problem import Problem


def recommend(problem: Problem, front: Front, progress: Progress = silent) -> Choice:
    """A blend of points with its own threshold; under the published protocol, the best validation point."""
    return recommendation(problem, front, progress).choice


def recommendation(problem: Problem, front: Front, progress: Progress = silent) -> Blend:
    """The recommended choice, with the optimistic g-mean that led to it."""
    if problem.published:
        choice = best_point(problem, front)
        return Blend(choice, score_choice(problem, front, choice).validation.g_mean)
    train, validation = _train_and_held_out(problem, silent)
    folds = [partial(_train_and_held_out, fold) for fold in problem.inner]
    return blend_front(front, train, folds, validation, progress)


def _train_and_held_out(problem: Problem, progress: Progress) -> tuple[Rows, Rows]:
    def labelled(rows: np.ndarray) -> Rows:
        return problem.matrix(rows), problem.y[rows]

    progress(0, STEP)
    problem.features(lambda done, _: progress(done, STEP))
    return labelled(problem.train), labelled(problem.validation)
