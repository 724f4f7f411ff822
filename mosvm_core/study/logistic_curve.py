"""What logistic regression with a threshold slider achieves, on the folds that judge the front."""

from dataclasses import dataclass

import numpy as np

from mosvm_core.blas import one_blas_thread
from mosvm_core.models.registry import METHODS
from mosvm_core.progress import Progress, portion, silent
from mosvm_core.selection.problem import Problem


@dataclass(frozen=True, eq=False)
class Curve:
    """Cross-validated rates, at each threshold that would call someone differently."""

    specificity: np.ndarray
    sensitivity: np.ndarray


def logistic_curve(problem: Problem, progress: Progress = silent) -> Curve:
    with one_blas_thread():
        fitted = METHODS["logistic"].fit(problem, portion(progress, 0, 0.8))
        assert fitted.out_of_fold
        held = fitted.out_of_fold(portion(progress, 0.8, 1)).held_out
    scores, is_case = held.scores.ravel(), held.y
    cuts = np.append(-np.inf, np.unique(scores))
    cleared, missed = (
        np.searchsorted(np.sort(scores[side]), cuts, "right") / side.sum() for side in (~is_case, is_case)
    )
    corners = np.ones(len(cuts), bool)
    corners[1:-1] = (cleared[2:] != cleared[:-2]) & (missed[2:] != missed[:-2])
    return Curve(cleared[corners], 1 - missed[corners])
