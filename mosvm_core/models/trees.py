"""The rivals made of decision trees."""

from collections.abc import Iterator, Sequence
from itertools import count
from threading import Lock
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from mosvm_core.models.tuning import FitInput, Hyperparameters, Tuned, configure, grid

MAX_TREE_ROWS = 5000
_TREES_AT_A_TIME = 25
_BINS = 64
# Both kinds of ensemble reset the process's warning filters for a moment, so two at once can lose them.
_ONE_AT_A_TIME = Lock()


class _Forest(RandomForestClassifier):
    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        with _ONE_AT_A_TIME:
            return super().fit(X, y, sample_weight)

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        with _ONE_AT_A_TIME:
            return super().predict_proba(X)


def _forests(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[RandomForestClassifier]:
    draws = MAX_TREE_ROWS if len(given.y) > MAX_TREE_ROWS else None
    for done, setting in enumerate(settings):
        forest = _Forest(**setting, max_samples=draws, random_state=given.problem.seed, warm_start=True)
        for size in range(_TREES_AT_A_TIME, setting["n_estimators"] + 1, _TREES_AT_A_TIME):
            forest.set_params(n_estimators=size).fit(given.X, given.y, given.row_weights)
            given.progress((done + size / setting["n_estimators"]) / len(settings), "")
        yield forest


def _adaboosts(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[AdaBoostClassifier]:
    grown, total = count(), sum(setting["n_estimators"] for setting in settings)

    class ReportingTree(DecisionTreeClassifier):
        def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Any:
            given.progress(next(grown) / total, "")
            return super().fit(X, y, sample_weight)

    for setting in settings:
        tree = ReportingTree(max_depth=setting["max_depth"])
        booster = AdaBoostClassifier(
            tree, n_estimators=setting["n_estimators"], random_state=given.problem.seed
        )
        yield booster.fit(given.X, given.y, given.row_weights)


class _Bins(TransformerMixin, BaseEstimator):
    """Each value's quantile. Given weights, the booster's own binning takes 30 times the rest of a fit."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.edges_ = np.quantile(X, np.linspace(0, 1, _BINS - 1, endpoint=False), axis=0)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        return sum((edge < X for edge in self.edges_), np.zeros(X.shape, np.uint8))


class _GradientBoosting(HistGradientBoostingClassifier):
    """On one thread, as OpenMP's threads spin while they wait for a core that other work holds."""

    _openmp = ThreadpoolController().select(user_api="openmp")

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        with _ONE_AT_A_TIME, self._openmp.limit(limits=1):
            return super().fit(X, y)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        with self._openmp.limit(limits=1):
            return super().decision_function(X)


def _gradient_boosts(settings: Sequence[Hyperparameters], given: FitInput) -> Iterator[Pipeline]:
    for setting in given.each(settings):
        booster = _GradientBoosting(**setting, max_bins=_BINS, min_samples_leaf=10, early_stopping=False)
        yield make_pipeline(_Bins(), configure(booster, given)).fit(given.X, given.y)


fit_boosting = Tuned(
    _gradient_boosts, grid(max_iter=[100], max_depth=[1, 4]), {"max_iter": 100, "max_depth": 3}
)
fit_forest = Tuned(
    _forests, grid(n_estimators=[100], min_samples_leaf=[8, 2]), {"n_estimators": 50, "max_depth": 5}
)
fit_adaboost = Tuned(
    _adaboosts, grid(n_estimators=[50], max_depth=[1, 3]), {"n_estimators": 50, "max_depth": 1}
)
