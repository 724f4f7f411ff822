"""The standard SVMs, on scikit-learn's solvers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import Self

import numpy as np
from sklearn.svm import SVC, LinearSVC

from mosvm_core.models.method import Fit
from mosvm_core.models.svm.kernel import kernel_gamma, rbf, rbf_expansion
from mosvm_core.models.tuning import (
    FitInput,
    Hyperparameters,
    Tuned,
    configure,
    grid,
    on_fewer_rows,
    one_by_one,
)

# libsvm's time grows at least with the rows squared, and it cannot be stopped in the middle of a fit.
MAX_KERNEL_ROWS = 4_000

Resample = Callable[[FitInput], tuple[np.ndarray, np.ndarray]]


@dataclass(frozen=True, eq=False)
class _KernelSVM:
    support_vectors: np.ndarray
    gamma: float
    dual_coef: np.ndarray
    intercept: float

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return rbf_expansion(X, self.support_vectors, self.gamma, self.dual_coef) + self.intercept


def _kernel_svms(
    resample: Resample, settings: Sequence[Hyperparameters], given: FitInput
) -> Iterator[_KernelSVM]:
    """The kernel is one matrix product here. libsvm would work it out pair by pair, many times slower."""
    X, y = resample(given)
    scale = kernel_gamma("scale", given.X)
    for setting in given.each(settings):
        gamma = scale / setting["width"]
        svm = configure(SVC(C=setting["C"], kernel="precomputed"), given).fit(rbf(X, X, gamma), y)
        yield _KernelSVM(X[svm.support_], gamma, svm.dual_coef_[0], svm.intercept_[0])


def kernel_svm_on(resample: Resample) -> Fit:
    """The tuned RBF SVM, fitted on the rows and labels that `resample` makes of each training set."""
    settings = grid(C=[0.3, 3.0, 30.0], width=[4.0, 1.0])
    tuned = Tuned(partial(_kernel_svms, resample), settings, {"C": 1.0, "width": 1.0})
    return on_fewer_rows(tuned, MAX_KERNEL_ROWS)


class _LinearSVC(LinearSVC):
    _lock = Lock()

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        with self._lock:  # liblinear has one random generator for all threads
            return super().fit(X, y)


# The tolerance is liblinear's own order of size for this solver; scikit-learn's is seldom reached.
_HINGE = partial(_LinearSVC, loss="hinge", tol=0.01, max_iter=100_000)

fit_l2svm = Tuned(one_by_one(_HINGE), grid(C=[1e-4, 1e-3, 0.01, 0.1, 1.0]), {"C": 0.8})
fit_kernel_svm = kernel_svm_on(lambda given: (given.X, given.y))
