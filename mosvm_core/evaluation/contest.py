"""Fitting rivals one at a time, so that none is fitted twice and one's failure leaves the rest."""

import logging
from collections.abc import Callable
from dataclasses import replace
from time import perf_counter
from typing import TypeVar

import numpy as np

from mosvm_core.errors import MosvmError, NotApplicable
from mosvm_core.evaluation.comparison import Entry, HeldOut
from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.tuning import judging_folds
from mosvm_core.progress import Progress, silent
from mosvm_core.selection.problem import Problem, fit_features_of

Result = TypeVar("Result")
_RUNS = 5
_REPEAT_SECONDS = 0.25


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = perf_counter()
    return work(), perf_counter() - start


def best_timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """As `timed`, but quick work gets the best of a few runs, since one short run is mostly noise."""
    result, seconds = timed(work)
    runs = [seconds]
    while len(runs) < _RUNS and sum(runs) < _REPEAT_SECONDS:
        runs.append(timed(work)[1])
    return result, min(runs)


def held_out(problem: Problem, rows: np.ndarray) -> HeldOut:
    groups = problem.dataset.groups
    codes = np.unique(rows if groups is None else groups[rows], return_inverse=True)[1]
    return HeldOut(problem.y[rows], codes)


class Contest:
    """The rivals that have been fitted on one Problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._fits: dict[str, tuple[Fitted, float]] = {}

    def fitted(self, method: Method, progress: Progress = silent) -> Fitted:
        if method.name not in self._fits:
            if obstacle := method.obstacle(self.problem.dataset):
                raise NotApplicable(obstacle)
            self._prepare(method, progress)
            self._fits[method.name] = timed(lambda: method.fit(self.problem, progress))
        return self._fits[method.name][0]

    def entry(self, method: Method, test: np.ndarray | None, progress: Progress = silent) -> Entry:
        """The method's scores on the validation rows, and on the `test` rows if they are given."""
        entry = Entry(method.name, method.title_for(self.problem.dataset))
        try:
            fitted = self.fitted(method, progress)
            validation, seconds = best_timed(lambda: fitted.score(self.problem.validation))
            tested = entry.test if test is None else fitted.score(test)
        except MosvmError as error:
            return replace(entry, failure=str(error), applies=not isinstance(error, NotApplicable))
        except Exception as error:
            logging.getLogger("mosvm").debug("%s failed", method.name, exc_info=True)
            return replace(entry, failure=f"It failed on this data ({type(error).__name__}: {error}).")
        if not (np.isfinite(validation).all() and np.isfinite(tested).all()):
            return replace(entry, failure="It gave scores that are not numbers.")
        return replace(
            entry,
            settings=fitted.settings,
            fit_seconds=self._fits[method.name][1],
            decision_seconds=seconds,
            validation=validation,
            test=tested,
            losses=fitted.losses,
        )

    def _prepare(self, method: Method, progress: Progress) -> None:
        """Load libraries and compute the shared features, so that no rival's time includes them."""
        method.load()
        fit_features_of(judging_folds(self.problem), lambda _, step: progress(0, step))
