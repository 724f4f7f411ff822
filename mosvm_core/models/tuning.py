"""How every rival learns from a Problem: one small grid, judged on the evidence that the Choice had."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from mosvm_core.models.method import Fitted
from mosvm_core.progress import Progress
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem
from mosvm_core.selection.threshold import balanced_threshold

# With this many validation rows of each class, inner folds would add time and no precision that matters.
AMPLE_VALIDATION = 300
MAX_SLOW_ROWS = 10_000

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Sample:
    """The rows for one fit."""

    X: np.ndarray
    y: np.ndarray
    seed: int
    published: bool  # otherwise the classes are to weigh alike
    pulse: Callable[[], None]  # a long fit calls this often, so that it can be cancelled

    @property
    def class_weights(self) -> np.ndarray:
        """Of the negative and the positive class."""
        return np.ones(2) if self.published else len(self.y) / 2 / np.bincount(self.y)


Sweep = Callable[[Sequence[Settings], Sample], Iterable[Any]]
"""Yields one fitted estimator for each of the settings. It may share work between them."""


def grid(**options: Sequence[Any]) -> tuple[Settings, ...]:
    """Every combination of the options."""
    return tuple(dict(zip(options, values, strict=True)) for values in product(*options.values()))


def configure(estimator: Any, sample: Sample) -> Any:
    """Give an estimator the sample's seed and class weights, wherever it takes them."""
    shared = {"random_state": sample.seed, "class_weight": None if sample.published else "balanced"}
    names = estimator.get_params(deep=False)
    return estimator.set_params(**{name: value for name, value in shared.items() if name in names})


def one_by_one(build: Callable[..., Any]) -> Sweep:
    """The sweep for a method whose fits share no work."""

    def sweep(settings: Sequence[Settings], sample: Sample) -> Iterable[Any]:
        return (configure(build(**setting), sample).fit(sample.X, sample.y) for setting in settings)

    return sweep


def on_fewer_rows(fit: Callable[[Problem, Progress], Fitted], problem: Problem, progress: Progress) -> Fitted:
    """For a method whose time grows much faster than its rows: it learns from a sample, and says so."""
    train = problem.train
    shuffled = np.random.default_rng(problem.seed).permutation(train)
    share = MAX_SLOW_ROWS / len(train)
    # Each class keeps its share, except that a rare one is kept whole.
    classes = [shuffled[problem.y[shuffled] == side] for side in (False, True)]
    kept = np.concatenate([rows[: max(round(share * len(rows)), MAX_SLOW_ROWS // 10)] for rows in classes])
    if len(kept) == len(train):
        return fit(problem, progress)
    fitted = fit(replace(problem, train=np.sort(kept)).with_features(problem.features(progress)), progress)
    return replace(
        fitted, settings=f"{fitted.settings}; on {len(kept):,} of the {len(train):,} training rows"
    )


def decision_scores(estimator: Any, X: np.ndarray) -> np.ndarray:
    """Scores that are above 0 for the positive class, from any fitted binary classifier."""
    if not len(X):
        return np.empty(0)
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return estimator.predict_proba(X)[:, 1] - 0.5


def judging_folds(problem: Problem) -> tuple[Problem, ...]:
    """The problems whose validation rows, pooled, judge a setting. `problem` itself comes last."""
    labels = problem.y[problem.validation]
    ample = min(labels.sum(), (~labels).sum()) >= AMPLE_VALIDATION
    inner = () if problem.published or ample else problem.inner
    return (*inner, problem) if len(labels) else inner


@dataclass(frozen=True)
class Tuned:
    """A `Method.fit` that searches `grid` with class weights, or takes the `published` settings without."""

    sweep: Sweep
    grid: tuple[Settings, ...]
    published: Settings

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        folds = () if problem.published else judging_folds(problem)
        if not folds:
            return self.untuned(problem, progress)

        blocks = []
        for step, fold in enumerate(folds):
            pulse = partial(progress, step / len(folds), "Tuning")
            estimators = []
            for estimator in self.sweep(self.grid, sample_of(fold, pulse)):
                estimators.append(estimator)
                pulse()
            blocks.append([decision_scores(each, fold.matrix(fold.validation)) for each in estimators])
        y = problem.y[np.concatenate([fold.validation for fold in folds])]
        best, threshold, merit = best_cut(y, np.hstack(blocks))
        if not len(problem.validation):
            estimators[best] = self._fit_one(self.grid[best], problem, progress)
        return _fitted(problem, estimators[best], self.grid[best], threshold, merit)

    def untuned(self, problem: Problem, progress: Progress) -> Fitted:
        """One fit, at the published settings or else in the middle of the grid."""
        setting = self.published if problem.published else self.grid[len(self.grid) // 2]
        return _fitted(problem, self._fit_one(setting, problem, progress), setting)

    def _fit_one(self, setting: Settings, problem: Problem, progress: Progress) -> Any:
        (estimator,) = self.sweep([setting], sample_of(problem, partial(progress, 1.0, "Fitting")))
        return estimator


def best_cut(y: np.ndarray, candidates: np.ndarray) -> tuple[int, float, float]:
    """The row of held-out scores with the best g-mean, its threshold and that g-mean.

    Each candidate is tried with its own threshold and with the one that the Choice would get.
    AUC breaks a tie.
    """
    trials = [
        (index, threshold, measure(y, scores - threshold))
        for index, scores in enumerate(candidates)
        for threshold in (0.0, balanced_threshold(y, scores))
    ]
    index, threshold, metrics = max(trials, key=lambda trial: (trial[2].g_mean, trial[2].auc))
    return index, threshold, metrics.g_mean


def describe(setting: Settings) -> str:
    return ", ".join(
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in setting.items()
    )


def sample_of(problem: Problem, pulse: Callable[[], None]) -> Sample:
    rows = problem.train
    return Sample(problem.matrix(rows), problem.y[rows], problem.seed, problem.published, pulse)


def _fitted(
    problem: Problem, estimator: Any, setting: Settings, threshold: float = 0.0, merit: float = float("nan")
) -> Fitted:
    def score(rows: np.ndarray) -> np.ndarray:
        return decision_scores(estimator, problem.matrix(rows)) - threshold

    words = describe({**setting, "threshold": threshold} if threshold else setting)
    return Fitted(score, words, merit, estimator)
