"""The rivals that scikit-learn provides."""

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC, LinearSVC

from mosvm_core.models.method import Fitted, Method
from mosvm_core.models.tuning import Tuned, grid, one_by_one
from mosvm_core.progress import Progress
from mosvm_core.selection.problem import Problem

BALANCED = ["balanced"]


def _majority(problem: Problem, progress: Progress) -> Fitted:
    score = problem.y[problem.train].mean() - 0.5
    return Fitted(lambda rows: np.full(len(rows), score))


L2SVM = Method(
    "l2svm",
    "L2-SVM",
    "A linear SVM with the usual squared penalty on its weights.",
    Tuned(one_by_one(LinearSVC), grid(C=[1e-3, 1e-2, 0.1, 1.0, 10.0], class_weight=BALANCED), {"C": 0.8}),
)
SVM = Method(
    "svm",
    "Kernel SVM",
    "The standard SVM with an RBF kernel.",
    Tuned(one_by_one(SVC), grid(C=[0.3, 3.0, 30.0], class_weight=BALANCED), {"C": 1.0}),
)
FOREST = Method(
    "rf",
    "Random forest",
    "Many decision trees, each grown on a resample of the rows.",
    Tuned(
        one_by_one(RandomForestClassifier),
        grid(max_depth=[5, None], class_weight=BALANCED),
        {"n_estimators": 50, "max_depth": 5},
    ),
)
MAJORITY = Method("majority", "Majority class", "Gives everyone the commoner label.", _majority)
