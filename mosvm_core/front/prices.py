"""What each feature's weight costs in ‖w‖₁, and which sign it may take."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.errors import InputError


@dataclass(frozen=True, eq=False)
class Prices:
    """With these, ‖w‖₁ is Σ amount·|w|.

    Parameters
    ----------
    amounts : float or array-like of shape (n_features,), default=1
        Each is above 0. Infinity bars a feature.
    signs : int or array-like of shape (n_features,), default=0
        1 keeps a weight at or above 0, −1 at or below it, and 0 leaves it free.

    Examples
    --------
    >>> from mosvm_core.front import solve_weighted
    >>> X, y = [[0, 0], [1, 1], [3, 3], [4, 4]], [False, False, True, True]
    >>> solve_weighted(X, y, 10, 10, prices=Prices([5, 1]))[0].round(6)
    array([[0., 1.]])
    >>> solve_weighted(X, y, 10, 10, prices=Prices([5, 1], signs=[0, -1]))[0].round(6)
    array([[1., 0.]])
    """

    amounts: ArrayLike = 1.0
    signs: ArrayLike = 0

    def of_each(self, n_features: int) -> tuple[np.ndarray, np.ndarray]:
        """The amounts and the signs, one a feature."""
        amounts, signs = np.asarray(self.amounts, dtype=float), np.asarray(self.signs)
        if {amounts.shape, signs.shape} - {(), (n_features,)}:
            raise InputError(f"Give one price and one sign for each of the {n_features} features.")
        if not (amounts > 0).all() or not np.isin(signs, (-1, 0, 1)).all():
            raise InputError("Each price must be above 0, and each sign must be −1, 0 or 1.")
        return np.broadcast_to(amounts, n_features), np.broadcast_to(signs, n_features)
