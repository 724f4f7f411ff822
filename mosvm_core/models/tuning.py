"""How every rival learns from a Problem: one small grid, judged on the evidence that the Choice had."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from mosvm_core.front.threads import HEAVY_FOLD, side_by_side
from mosvm_core.models.method import Fit, Fitted
from mosvm_core.progress import Progress, portion
from mosvm_core.selection.metrics import measure
from mosvm_core.selection.problem import Problem, fit_features_of
from mosvm_core.selection.settings import RivalSettings
from mosvm_core.selection.threshold import balanced_threshold

# With this many validation rows of each class, further folds would add time and no precision that matters.
AMPLE_VALIDATION = 300
MAX_SLOW_ROWS = 10_000
RARE_ROWS = 1_000

Settings = Mapping[str, Any]


@dataclass(frozen=True)
class Sample:
    """The rows for one fit."""

    X: np.ndarray
    y: np.ndarray
    seed: int
    rivals: RivalSettings
    report: Callable[[float], None]  # takes the share of the sweep that is done; it raises to cancel

    @property
    def class_weights(self) -> np.ndarray:
        """Of the negative and the positive class."""
        return len(self.y) / 2 / np.bincount(self.y) if self.rivals.class_weight else np.ones(2)

    def progress(self, done: float, step: str) -> None:
        """`report`, for a solver that takes a `Progress`."""
        self.report(done)


Sweep = Callable[[Sequence[Settings], Sample], Iterable[Any]]
"""Yields one fitted estimator for each of the settings. It may share work between them, and reports often."""


def grid(**options: Sequence[Any]) -> tuple[Settings, ...]:
    """Every combination of the options."""
    return tuple(dict(zip(options, values, strict=True)) for values in product(*options.values()))


def configure(estimator: Any, sample: Sample) -> Any:
    """Give an estimator the sample's seed and class weights, wherever it takes them."""
    shared = {"random_state": sample.seed, "class_weight": sample.rivals.class_weight}
    names = estimator.get_params(deep=False)
    return estimator.set_params(**{name: value for name, value in shared.items() if name in names})


def one_by_one(build: Callable[..., Any]) -> Sweep:
    """The sweep for a method whose fits share no work."""

    def sweep(settings: Sequence[Settings], sample: Sample) -> Iterable[Any]:
        for done, setting in enumerate(settings):
            sample.report(done / len(settings))
            yield configure(build(**setting), sample).fit(sample.X, sample.y)

    return sweep


def on_fewer_rows(fit: Fit, most: int = MAX_SLOW_ROWS) -> Fit:
    """For a method whose time grows much faster than its rows: it learns from about `most`, and says so."""

    def fit_sample(problem: Problem, progress: Progress) -> Fitted:
        train = problem.train
        shuffled = np.random.default_rng(problem.seed).permutation(train)
        # Each class keeps its share, except that a rare one is thinned less or not at all.
        classes = [shuffled[problem.y[shuffled] == side] for side in (False, True)]
        sizes = [max(round(most * len(rows) / len(train)), min(RARE_ROWS, most // 2)) for rows in classes]
        kept = np.sort(np.concatenate([rows[:size] for rows, size in zip(classes, sizes, strict=True)]))
        if len(kept) == len(train):
            return fit(problem, progress)
        features = problem.features(lambda _, step: progress(0, step))
        fitted = fit(replace(problem, train=kept).with_features(features), progress)
        return replace(
            fitted, settings=f"{fitted.settings}; on {len(kept):,} of the {len(train):,} training rows"
        )

    return fit_sample


def decision_scores(estimator: Any, X: np.ndarray) -> np.ndarray:
    """Scores that are above 0 for the positive class, from any fitted binary classifier."""
    if not len(X):
        return np.empty(0)
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    return estimator.predict_proba(X)[:, 1] - 0.5


def judging_folds(problem: Problem) -> tuple[Problem, ...]:
    """The problems whose validation rows, pooled, judge a setting. `problem` itself comes last."""
    inner = problem.inner if problem.settings.rivals.tuned and not _is_ample(problem) else ()
    # Folds are dealt before labels are shuffled, so one can be left with a single class to learn from.
    inner = tuple(fold for fold in inner if len(np.unique(fold.y[fold.train])) == 2)
    if inner and _is_ample(inner[0]):
        inner = inner[:1]
    return (*inner, problem) if len(problem.validation) else inner


def _is_ample(problem: Problem) -> bool:
    return bool(np.bincount(problem.y[problem.validation], minlength=2).min() >= AMPLE_VALIDATION)


@dataclass(frozen=True)
class Tuned:
    """A `Method.fit` that searches `grid` with class weights, or takes the `published` settings without."""

    sweep: Sweep
    grid: tuple[Settings, ...]
    published: Settings

    def __call__(self, problem: Problem, progress: Progress) -> Fitted:
        folds = judging_folds(problem) if problem.settings.rivals.tuned else ()
        if not folds:
            return self.untuned(problem, progress)

        def attempt(fold: Problem, progress: Progress) -> tuple[list[np.ndarray], list[Any]]:
            sample = sample_of(fold, progress, "")
            estimators, scores = list(self.sweep(self.grid, sample)), []
            for estimator in estimators:
                scores.append(decision_scores(estimator, fold.matrix(fold.validation)))
                sample.report(1)
            return scores, estimators if fold is problem else []

        # Without validation rows the last fold is not the whole problem, and one more fit follows.
        end = 1 if len(problem.validation) else 0.95
        fit_features_of(folds, lambda _, step: progress(0, step))
        tasks, size = [partial(attempt, fold) for fold in folds], folds[0].matrix(folds[0].train).size
        attempts = side_by_side(tasks, portion(progress, 0, end), "Tuning", heavy=size > HEAVY_FOLD)
        y = problem.y[np.concatenate([fold.validation for fold in folds])]
        best, threshold, merit = best_cut(y, np.hstack([scores for scores, _ in attempts]))
        if estimators := attempts[-1][1]:
            estimator = estimators[best]
        else:
            estimator = self._fit_one(self.grid[best], problem, portion(progress, end, 1))
        return _fitted(problem, estimator, self.grid[best], threshold, merit)

    def untuned(self, problem: Problem, progress: Progress) -> Fitted:
        """One fit, at the published settings or else in the middle of the grid."""
        setting = self.grid[len(self.grid) // 2] if problem.settings.rivals.tuned else self.published
        return _fitted(problem, self._fit_one(setting, problem, progress), setting)

    def _fit_one(self, setting: Settings, problem: Problem, progress: Progress) -> Any:
        (estimator,) = self.sweep([setting], sample_of(problem, progress, "Fitting"))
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


def sample_of(problem: Problem, progress: Progress, step: str) -> Sample:
    problem.features(lambda _, words: progress(0, words))
    X, y = problem.matrix(problem.train), problem.y[problem.train]
    return Sample(X, y, problem.seed, problem.settings.rivals, lambda done: progress(done, step))


def _fitted(
    problem: Problem, estimator: Any, setting: Settings, threshold: float = 0.0, merit: float = float("nan")
) -> Fitted:
    def score(rows: np.ndarray) -> np.ndarray:
        return decision_scores(estimator, problem.matrix(rows)) - threshold

    words = describe({**setting, "threshold": threshold} if threshold else setting)
    return Fitted(score, words, merit, estimator)
