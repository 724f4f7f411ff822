"""The extreme learning machine."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.utils import check_random_state

from mosvm_core.blas import one_blas_thread
from mosvm_core.models.binary import BinaryClassifier, ClassWeight, Seed, require_count, require_positive
from mosvm_core.models.proximal.system import Design
from mosvm_core.models.svm.kernel import kernel_gamma
from mosvm_core.models.tuning import Tuned, grid, one_by_one


@dataclass(eq=False, repr=False)
class ELM(BinaryClassifier):
    """One layer of random sigmoid units, whose output weights are fitted by least squares.

    Parameters
    ----------
    n_hidden : int, default=30
        The number of units.
    C : float, optional
        Adds a ridge penalty of 1/C. By default the pseudo-inverse is taken, as in the original.
    class_weight : "balanced" or dict, optional
        Multiplies each class's squared errors.
    random_state : int, RandomState or None, default=0
        Draws the units.

    Attributes
    ----------
    hidden_coef_ : ndarray of shape (n_features, n_hidden)
    hidden_intercept_, output_coef_ : ndarray of shape (n_hidden,)
    output_intercept_ : float
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> ELM().fit(X, [0, 1, 1, 0]).predict(X)
    array([0, 1, 1, 0])
    """

    n_hidden: int = 30
    _: KW_ONLY
    C: float | None = None
    class_weight: ClassWeight = None
    random_state: Seed = 0

    @one_blas_thread()
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        require_count("n_hidden", self.n_hidden)
        rows, positive = self._training_rows(X, y)
        random = check_random_state(self.random_state)
        # Each unit's input gets a variance of about 1, so that no sigmoid saturates on data of another scale.
        reach = np.sqrt(3 * kernel_gamma("scale", rows))
        self.hidden_coef_ = random.uniform(-reach, reach, (rows.shape[1], self.n_hidden))
        self.hidden_intercept_ = random.uniform(-1, 1, self.n_hidden) - rows.mean(axis=0) @ self.hidden_coef_
        hidden, signs = self._hidden(rows), 2.0 * positive - 1
        weights = self._row_weights(positive, self.class_weight)
        if self.C is None:
            roots = np.sqrt(weights)
            self.output_coef_ = np.linalg.lstsq(hidden * roots[:, None], signs * roots)[0]
            self.output_intercept_ = 0.0
        else:
            require_positive("C", self.C)
            z, _ = Design(hidden).ridge(self.C * weights, signs)
            self.output_coef_, self.output_intercept_ = z[:-1], -z[-1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._hidden(self._new_rows(X)) @ self.output_coef_ + self.output_intercept_

    def _hidden(self, X: np.ndarray) -> np.ndarray:
        return expit(X @ self.hidden_coef_ + self.hidden_intercept_)


fit_elm = Tuned(one_by_one(ELM), grid(n_hidden=[30, 300], C=[0.01, 0.1, 1.0, 10.0, 100.0]), {"n_hidden": 30})
