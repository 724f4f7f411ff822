"""The four estimators, and how each is tuned."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from mosvm_core.blas import one_blas_thread
from mosvm_core.errors import InputError
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, Seed, require_count, require_positive
from mosvm_core.models.proximal.exterior import solve_lpsvm
from mosvm_core.models.proximal.squared import solve_nsvm, solve_psvm, solve_ssvm
from mosvm_core.models.svm.kernel import kernel_gamma, rbf, rbf_expansion, require_kernel_fits
from mosvm_core.models.tuning import Tuned, grid, on_fewer_rows, one_by_one

TUNING_CENTRES = 200


_SHARED_SECTIONS = """

Parameters
----------
nu : float, default=1.0
    Weighs the errors against the size of the weights.
kernel : {{"linear", "rbf"}}, default="linear"
    With "rbf", the kernel matrix takes the place of X.
gamma : float or "scale", default="scale"
    Of the kernel exp(−γ‖x − x′‖²). "scale" is 1 over the columns' summed variance.
n_centres : int, optional
    Keep only the kernel's columns for this many random rows.
class_weight : "balanced" or dict, optional
    Multiplies `nu` by class.
random_state : int, RandomState or None, default=0
    Draws the centres.

Attributes
----------
coef_ : ndarray of shape (1, n_features)
    The linear form only.
centres_ : ndarray of shape (n_centres, n_features)
    The RBF form only, as are `dual_coef_` and `gamma_`.
dual_coef_ : ndarray of shape (1, n_centres)
gamma_ : float
intercept_ : ndarray of shape (1,)
classes_ : ndarray of shape (2,)
    A score above 0 means the second.

Examples
--------
>>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
>>> {name}(nu=100, kernel="rbf").fit(X, [0, 1, 1, 0]).predict(X)
array([0, 1, 1, 0])
"""


@dataclass(eq=False, repr=False)
class _Proximal(BinaryClassifier):
    _solve: ClassVar[Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]]

    nu: float = 1.0
    _: KW_ONLY
    kernel: str = "linear"
    gamma: float | str = "scale"
    n_centres: int | None = None
    class_weight: ClassWeight = None
    random_state: Seed = 0

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls.__doc__ = (cls.__doc__ or "") + _SHARED_SECTIONS.format(name=cls.__name__)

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
