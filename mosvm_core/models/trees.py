"""The rivals made of decision trees."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from mosvm_core.models.tuning import Sample, Settings, Tuned, grid

MAX_TREE_ROWS = 5000
_TREES_AT_A_TIME = 25


def _forests(settings: Sequence[Settings], sample: Sample) -> Iterator[RandomForestClassifier]:
    weights = sample.class_weights[sample.y.astype(int)]
    draws = MAX_TREE_ROWS if len(sample.y) > MAX_TREE_ROWS else None
    for done, setting in enumerate(settings):
        forest = RandomForestClassifier(
            **setting, max_samples=draws, random_state=sample.seed, warm_start=True
        )
        for size in range(_TREES_AT_A_TIME, setting["n_estimators"] + 1, _TREES_AT_A_TIME):
            forest.set_params(n_estimators=size).fit(sample.X, sample.y, weights)
            sample.report((done + size / setting["n_estimators"]) / len(settings))
        yield forest


def _boosters(settings: Sequence[Settings], sample: Sample) -> Iterator[AdaBoostClassifier]:
    grown, total = count(), sum(setting["n_estimators"] for setting in settings)

    class ReportingTree(DecisionTreeClassifier):
        def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Any:
            sample.report(next(grown) / total)
            return super().fit(X, y, sample_weight)

    weights = sample.class_weights[sample.y.astype(int)]
    for setting in settings:
        tree = ReportingTree(max_depth=setting["max_depth"])
        booster = AdaBoostClassifier(tree, n_estimators=setting["n_estimators"], random_state=sample.seed)
        yield booster.fit(sample.X, sample.y, weights)


fit_forest = Tuned(
    _forests, grid(n_estimators=[100], min_samples_leaf=[8, 2]), {"n_estimators": 50, "max_depth": 5}
)
fit_adaboost = Tuned(
    _boosters, grid(n_estimators=[50], max_depth=[1, 3]), {"n_estimators": 50, "max_depth": 1}
)
