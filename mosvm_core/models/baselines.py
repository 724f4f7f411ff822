"""The rivals that scikit-learn and imbalanced-learn provide."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import SVC, LinearSVC

from mosvm_core.models.kernel import kernel_gamma, too_many_rows
from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.tuning import Sample, Settings, Tuned, configure, grid, one_by_one
from mosvm_core.progress import Progress
from mosvm_core.selection.problem import Problem

MAX_TREE_ROWS = 5000
_TREES_AT_A_TIME = 25


def _majority(problem: Problem, progress: Progress) -> Fitted:
    score = problem.y[problem.train].mean() - 0.5
    return Fitted(lambda rows: np.full(len(rows), score))


def _kernel_svms(settings: Sequence[Settings], sample: Sample, smote: bool = False) -> Iterator[SVC]:
    X, y = _oversampled(sample) if smote else (sample.X, sample.y)
    gamma = kernel_gamma("scale", sample.X)
    for setting in settings:
        yield configure(SVC(C=setting["C"], gamma=gamma / setting["width"]), sample).fit(X, y)


def _oversampled(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    from imblearn.over_sampling import SMOTE, RandomOverSampler

    neighbours = min(5, int(np.bincount(sample.y).min()) - 1)
    # A lone case has no neighbour to move toward, so it is repeated.
    sampler = SMOTE(k_neighbors=neighbours) if neighbours else RandomOverSampler()
    return configure(sampler, sample).fit_resample(sample.X, sample.y)


def _forests(settings: Sequence[Settings], sample: Sample) -> Iterator[Any]:
    from sklearn.ensemble import RandomForestClassifier

    weights = sample.class_weights[sample.y.astype(int)]
    draws = MAX_TREE_ROWS if len(sample.y) > MAX_TREE_ROWS else None
    for setting in settings:
        forest = RandomForestClassifier(
            **setting, max_samples=draws, random_state=sample.seed, warm_start=True
        )
        for size in range(_TREES_AT_A_TIME, setting["n_estimators"] + 1, _TREES_AT_A_TIME):
            forest.set_params(n_estimators=size).fit(sample.X, sample.y, weights)
            sample.pulse()
        yield forest


def _boosters(settings: Sequence[Settings], sample: Sample) -> Iterator[Any]:
    from sklearn.ensemble import AdaBoostClassifier
    from sklearn.tree import DecisionTreeClassifier

    class PulsingTree(DecisionTreeClassifier):
        def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Any:
            sample.pulse()
            return super().fit(X, y, sample_weight)

    weights = sample.class_weights[sample.y.astype(int)]
    for setting in settings:
        tree = PulsingTree(max_depth=setting["max_depth"])
        booster = AdaBoostClassifier(tree, n_estimators=setting["n_estimators"], random_state=sample.seed)
        yield booster.fit(sample.X, sample.y, weights)


_KERNEL_GRID = grid(C=[0.3, 3.0, 30.0], width=[4.0, 1.0])
_KERNEL_PUBLISHED = {"C": 1.0, "width": 1.0}
# The tolerance is liblinear's own order of size for this solver; scikit-learn's is seldom reached.
_HINGE = partial(LinearSVC, loss="hinge", tol=0.01, max_iter=100_000)

MAJORITY = Method("majority", "Majority class", "Gives everyone the commoner label.", _majority)
L2SVM = Method(
    "l2svm",
    "L2-SVM",
    "A linear SVM with the usual squared penalty on its weights.",
    Tuned(one_by_one(_HINGE), grid(C=[1e-4, 1e-3, 0.01, 0.1, 1.0]), {"C": 0.8}),
)
SVM = Method(
    "svm",
    "Kernel SVM",
    "The standard SVM with an RBF kernel.",
    Tuned(_kernel_svms, _KERNEL_GRID, _KERNEL_PUBLISHED),
    too_many_rows,
)
SMOTE_SVM = Method(
    "smote-svm",
    "SMOTE + SVM",
    "The kernel SVM, after synthetic cases have evened up the training rows.",
    Tuned(partial(_kernel_svms, smote=True), _KERNEL_GRID, _KERNEL_PUBLISHED),
    too_many_rows,
    imports=("imblearn.over_sampling",),
)
FOREST = Method(
    "rf",
    "Random forest",
    "Many decision trees, each grown on a resample of the rows.",
    Tuned(_forests, grid(n_estimators=[100], min_samples_leaf=[8, 2]), {"n_estimators": 50, "max_depth": 5}),
    imports=("sklearn.ensemble",),
)
ADABOOST = Method(
    "adaboost",
    "AdaBoost",
    "Small trees in sequence, each attending to the mistakes of the last.",
    Tuned(_boosters, grid(n_estimators=[50], max_depth=[1, 3]), {"n_estimators": 50, "max_depth": 1}),
    imports=("sklearn.ensemble",),
)
