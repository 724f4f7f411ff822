"""The four estimators, and how each is tuned."""

from collections.abc import Callable
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mosvm_core.errors import InputError
from mosvm_core.front.threads import one_blas_thread
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, require_count, require_positive
from mosvm_core.models.proximal.exterior import solve_lpsvm
from mosvm_core.models.proximal.squared import solve_nsvm, solve_psvm, solve_ssvm
from mosvm_core.models.svm.kernel import kernel_gamma, rbf, rbf_expansion, require_kernel_fits
from mosvm_core.models.tuning import Tuned, grid, on_fewer_rows, one_by_one

TUNING_CENTRES = 200


class _Proximal(BinaryClassifier):
    """`nu` weighs the errors against the size of the weights, and `class_weight` multiplies it by class.

    With `kernel="rbf"`, the kernel matrix takes the place of X: all of it, or the columns of `n_centres`
    random rows. The linear form has `coef_`; the RBF form has `centres_` and `dual_coef_`.
    """

    _solve: ClassVar[Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]]

    def __init__(
        self,
        nu: float = 1.0,
        *,
        kernel: str = "linear",
        gamma: float | str = "scale",
        n_centres: int | None = None,
        class_weight: ClassWeight = None,
        random_state: int | None = 0,
    ) -> None:
        self.nu = nu
        self.kernel = kernel
        self.gamma = gamma
        self.n_centres = n_centres
        self.class_weight = class_weight
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_positive("nu", self.nu)
        if self.kernel not in ("linear", "rbf"):
            raise InputError(f'kernel must be "linear" or "rbf"; got {self.kernel!r}.')
        rows, positive = self._training_rows(X, y)
        if self.kernel == "rbf":
            self.centres_, self.gamma_ = self._centres(rows), kernel_gamma(self.gamma, rows)
            rows = rbf(rows, self.centres_, self.gamma_)
        nu = self.nu * self._row_weights(positive, self.class_weight)
        z = type(self)._solve(rows, 2.0 * positive - 1, nu)
        self.intercept_ = -z[-1:]
        if self.kernel == "rbf":
            self.dual_coef_ = z[None, :-1]
        else:
            self.coef_ = z[None, :-1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        rows = self._new_rows(X)
        if self.kernel == "rbf":
            return rbf_expansion(rows, self.centres_, self.gamma_, self.dual_coef_[0]) + self.intercept_
        return rows @ self.coef_[0] + self.intercept_

    def _centres(self, X: np.ndarray) -> np.ndarray:
        count = len(X) if self.n_centres is None else self.n_centres
        require_count("n_centres", count)
        require_kernel_fits(len(X), min(count, len(X)), "Set n_centres to keep fewer of its columns.")
        return X[np.sort(check_random_state(self.random_state).permutation(len(X))[:count])]


class PSVM(_Proximal):
    """The proximal SVM: min ν/2‖e − Hz‖² + ½‖z‖², which is one linear system."""

    _solve = solve_psvm


class SSVM(_Proximal):
    """The smooth SVM: min ν/2‖(e − Hz)₊‖² + ½‖z‖², with (·)₊ smoothed, by Newton and Armijo."""

    _solve = solve_ssvm


class NSVM(_Proximal):
    """The Newton SVM: the dual of SSVM's problem, by finite Newton on its implicit Lagrangian."""

    _solve = solve_nsvm


class LPSVM(_Proximal):
    """The linear-programming SVM: min νΣξ + ‖w‖₁, by Newton on the dual's exterior penalty."""

    _solve = solve_lpsvm


def _tuned(estimator: type[_Proximal], linear: list[float], kernel: list[float]) -> Tuned:
    settings = grid(nu=linear) + grid(nu=kernel, kernel=["rbf"], n_centres=[TUNING_CENTRES])
    return Tuned(one_by_one(estimator), settings, {"nu": 1.0})


_SQUARED = [1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0], [0.1, 1.0, 10.0, 100.0]
fit_psvm = _tuned(PSVM, *_SQUARED)
fit_ssvm = _tuned(SSVM, *_SQUARED)
fit_nsvm = _tuned(NSVM, *_SQUARED)
fit_lpsvm = on_fewer_rows(_tuned(LPSVM, [0.01, 0.1, 1.0], [0.3, 3.0]))
