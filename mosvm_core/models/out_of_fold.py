"""A rival's scores for people whom it did not learn from, on which a need sets its threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mosvm_core.progress import Progress, portion
from mosvm_core.selection.needs import Needs
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.promise import Promise, promise
from mosvm_core.selection.rankings.record import on_scale_of
from mosvm_core.statistics.held_out import HeldOut

Score = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """It is kept with a run, so that another need takes no fit."""

    held_out: HeldOut  # each fold's scores for the rows that it left out, on the fitted model's scale
    train_y: np.ndarray
    train_scores: np.ndarray  # the fitted model's own

    @classmethod
    def of(
        cls,
        problem: Problem,
        score: Score,
        fit: Callable[[Problem, Progress], Score],
        folds: Sequence[Problem],
        progress: Progress,
    ) -> "OutOfFold":
        """`score` was learned from `problem`, and `fit` learns its like from a fold."""
        final, scored = (problem.y[problem.train], score(problem.train)), []
        for done, fold in enumerate(folds):
            step = portion(progress, done / len(folds), (done + 1) / len(folds))
            own = score if fold is problem else fit(fold, step)
            training = final if fold is problem else (fold.y[fold.train], own(fold.train))
            scored.append((training, own(fold.validation)))
        rows = np.concatenate([problem.train[:0], *(fold.validation for fold in folds)])
        return cls(problem.held_out(rows).scoring(on_scale_of(final, scored)), *final)

    def promise(self, needs: Needs) -> Promise:
        return promise(needs, self.held_out, (self.train_y, self.train_scores))
