"""How every rival learns from a Problem: one grid, judged on the evidence that the Choice had."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from mosvm_core.models.method import Fitted
from mosvm_core.progress import Progress
from mosvm_core.selection.metrics import g_means
from mosvm_core.selection.problem import Problem

Settings = Mapping[str, Any]
Sweep = Callable[[Sequence[Settings], np.ndarray, np.ndarray, int], Iterable[Any]]
"""Takes settings, X, y and a seed, and yields one fitted estimator for each of the settings."""


def grid(**options: Sequence[Any]) -> tuple[Settings, ...]:
    """Every combination of the options. List the simplest first: it wins a tie."""
    return tuple(dict(zip(options, values, strict=True)) for values in product(*options.values()))


def one_by_one(build: Callable[..., Any]) -> Sweep:
    """The sweep for a method whose fits share no work."""

    def sweep(settings: Sequence[Settings], X: np.ndarray, y: np.ndarray, seed: int) -> Iterable[Any]:
        for setting in settings:
            estimator = build(**setting)
            seeds = {name: seed for name in estimator.get_params() if name.endswith("random_state")}
            yield estimator.set_params(**seeds).fit(X, y)

    return sweep


def decision_scores(estimator: Any, X: np.ndarray) -> np.ndarray:
    """Scores that are above 0 for the positive class, from any fitted binary classifier."""
    if not len(X):
        return np.empty(0)
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return estimator.predict_proba(X)[:, 1] - 0.5


@dataclass(frozen=True)
class Tuned:
    """A `Method.fit` that searches `grid` with class weights, or takes the `published` settings."""

    sweep: Sweep
    grid: tuple[Settings, ...]
    published: Settings

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        folds = () if problem.published else problem.inner
        if problem.published or not (folds or len(problem.validation)):
            setting = self.published if problem.published else self.grid[len(self.grid) // 2]
            (estimator,) = self._fit([setting], problem)
            return _fitted(problem, estimator, describe(setting))

        judged = [*folds, problem] if len(problem.validation) else list(folds)
        blocks, estimators = [], []
        for step, fold in enumerate(judged):
            estimators = []
            for estimator in self._fit(self.grid, fold):
                estimators.append(estimator)
                progress((step + len(estimators) / len(self.grid)) / (len(judged) + 1), "Tuning")
            X = fold.matrix(fold.validation)
            blocks.append(np.column_stack([decision_scores(estimator, X) for estimator in estimators]))
        y, scores = problem.y[np.concatenate([fold.validation for fold in judged])], np.vstack(blocks)

        thresholds = np.array([0.0 for column in scores.T])
        merits = np.nan_to_num(g_means(y, scores - thresholds))
        best = int(merits.argmax())
        if len(problem.validation):
            estimator = estimators[best]
        else:
            (estimator,) = self._fit([self.grid[best]], problem)
        return _fitted(problem, estimator, describe(self.grid[best]), thresholds[best], merits[best])

    def _fit(self, settings: Sequence[Settings], problem: Problem) -> Iterable[Any]:
        return self.sweep(settings, problem.matrix(problem.train), problem.y[problem.train], problem.seed)


def describe(setting: Settings) -> str:
    return ", ".join(
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in setting.items()
    )


def _fitted(
    problem: Problem, estimator: Any, settings: str, threshold: float = 0.0, merit: float = float("nan")
) -> Fitted:
    def score(rows: np.ndarray) -> np.ndarray:
        return decision_scores(estimator, problem.matrix(rows)) - threshold

    return Fitted(score, settings, float(merit), estimator)
