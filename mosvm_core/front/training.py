"""Checked training rows, in the form that the linear programmes use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from mosvm_core.errors import InputError, MosvmError
from mosvm_core.front.prices import Prices
from mosvm_core.front.size import require_size

Pulse = Callable[[], None]
"""Called often during a solve; it raises to stop it."""

_CENTRE_ROWS = 2_000
_LARGEST = 1e60
_SAME_MEANS = 1e-7  # in units of a column's spread


class SolverError(MosvmError):
    def __init__(self) -> None:
        super().__init__(
            "The solver could not reach a proven optimum. The columns probably differ too much in size: "
            "standardise them and try again."
        )


@dataclass(frozen=True, eq=False)
class Training:
    """Rows with the positives first, and columns centred and scaled for the solver's sake alone.

    A *solution* z holds the weights of these columns and then the intercept, so that the rows' margins
    are `signed @ z`. The problem is unchanged, because ‖w‖₁ = `price` · |z|.
    """

    signed: np.ndarray  # (rows, columns + 1): y·[x, 1]
    n_positive: int
    price: np.ndarray  # (columns,)
    floored: np.ndarray  # (columns,): whose weights may not fall below 0
    gain: np.ndarray  # (columns,): what each was multiplied by, with the sign that its weight may take
    centre: np.ndarray  # (columns,)
    varying: np.ndarray  # (n_features,): false for barred features, and for constant ones

    @classmethod
    def of(
        cls, X: ArrayLike, y: ArrayLike, positive: object = None, prices: Prices | None = None
    ) -> "Training":
        matrix = _checked_matrix(X)
        is_positive = _positive_rows(y, positive, len(matrix))
        order = np.argsort(~is_positive, kind="stable")
        amounts, signs = (prices or Prices()).of_each(matrix.shape[1])
        varying = _varying(matrix) & np.isfinite(amounts)
        signed = np.ones((len(matrix), varying.sum() + 1))
        columns = signed[:, :-1]
        columns[:] = matrix[np.ix_(order, varying)]
        some = columns[:: len(matrix) // _CENTRE_ROWS + 1]
        centre = np.partition(some, len(some) // 2, axis=0)[len(some) // 2]  # a median keeps zeros zero
        columns -= centre
        size = np.exp2(-np.round(np.log2(np.abs(columns).mean(axis=0))))
        gain = np.where(signs[varying] < 0, -size, size)
        columns *= gain
        n_positive = int(is_positive.sum())
        signed[n_positive:] *= -1
        return cls(signed, n_positive, size * amounts[varying], signs[varying] != 0, gain, centre, varying)

    @property
    def n_rows(self) -> int:
        return len(self.signed)

    @property
    def n_columns(self) -> int:
        return len(self.price)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([self.n_positive, self.n_rows - self.n_positive])

    @property
    def means_differ(self) -> bool:
        """If no column's mean differs by class, no linear classifier beats w = 0."""
        return (self.pull(self.by_class(1 / self.counts)) * self.price).max(initial=0) > _SAME_MEANS

    def pull(self, duals: np.ndarray) -> np.ndarray:
        """The least weight on the norm at which each feature would stay unused."""
        slopes = (duals @ self.signed)[..., :-1]
        return np.where(self.floored, slopes, np.abs(slopes)) / self.price

    def allowed(self, solution: np.ndarray) -> np.ndarray:
        """Without any speck of rounding below a floor."""
        if not self.floored.any():
            return solution
        return np.where(np.append(self.floored, False), solution.clip(0), solution)

    def sample(self, stride: int) -> "Training":
        """Every `stride`th row of each class, or more of a small class. Solutions mean the same on it."""
        classes = np.split(self.signed, [self.n_positive])
        kept = [rows[:: min(len(rows) // 300 + 1, stride)] for rows in classes]
        return replace(self, signed=np.vstack(kept), n_positive=len(kept[0]))

    def by_class(self, pair: ArrayLike) -> np.ndarray:
        """One value a row, from one for the positives and one for the negatives."""
        return np.asarray(pair).repeat(self.counts, axis=-1)

    def objectives(self, solutions: np.ndarray) -> np.ndarray:
        slack = solutions @ self.signed.T
        np.maximum(np.subtract(1, slack, out=slack), 0, out=slack)
        sums = np.add.reduceat(slack, [0, self.n_positive], axis=1)
        return np.column_stack([np.abs(solutions[:, :-1]) @ self.price, sums])

    def planes(self, duals: np.ndarray) -> np.ndarray:
        """Rows (λ, c) with λ·f >= c for every classifier, however inexact the row duals α are.

        With α >= 0 and α·y = 0, Σα <= Σαξ + w·Xᵀ(α∘y) <= ‖Xᵀ(α∘y)‖∞‖w‖₁ + max α+ Σξ+ + max α− Σξ−.
        So λ is read off α, and none of the solver's tolerances is trusted.
        """
        classes = [0, self.n_positive]
        alpha = np.maximum(duals, 0)
        sums = np.add.reduceat(alpha, classes, axis=1)
        shared = sums.min(axis=1, keepdims=True)
        alpha *= self.by_class(np.divide(shared, sums, out=np.zeros_like(sums), where=sums > 0))
        pull = self.pull(alpha).max(axis=1, initial=0)
        return np.column_stack([pull, np.maximum.reduceat(alpha, classes, axis=1), 2 * shared])

    @cached_property
    def edge_plane(self) -> np.ndarray:
        """The plane that touches the front along w = 0."""
        return self.planes(self.by_class(1 / self.counts)[None])[0]

    @cached_property
    def row_norms(self) -> np.ndarray:
        return np.sqrt(np.vecdot(self.signed, self.signed))

    def classifiers(self, solutions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The coefficients and intercepts that act on X as it was given."""
        weights = solutions[:, :-1] * self.gain
        coef = np.zeros((len(solutions), len(self.varying)))
        coef[:, self.varying] += weights  # adding to 0 leaves no −0
        return coef, solutions[:, -1] - weights @ self.centre

    def solutions(self, coef: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        weights = coef[:, self.varying]
        return np.column_stack([weights / self.gain, intercept + weights @ self.centre])


def _varying(matrix: np.ndarray) -> np.ndarray:
    """Which columns vary by more than rounding, such as PCA leaves in a component past the data's rank."""
    high, low = matrix.max(axis=0), matrix.min(axis=0)
    span = high - low
    return span > np.maximum(1e-14 * np.maximum(high, -low), 1e-10 * min(span.max(), 1e3) + 1 / _LARGEST)


def _checked_matrix(X: ArrayLike) -> np.ndarray:
    try:
        given = np.asarray(X)
        if given.ndim != 2 or 0 in given.shape:
            raise InputError(f"X must be a table of rows by features, and its shape is {given.shape}.")
        require_size(*given.shape)
        matrix = given.astype(
            float, casting="unsafe" if given.dtype.kind in "OU" else "same_kind", copy=False
        )
    except InputError:
        raise
    except (TypeError, ValueError) as error:
        raise InputError(f"X must be a dense table of real numbers ({error}).") from error
    if not (usable := np.abs(matrix) < _LARGEST).all():
        row, column = np.argwhere(~usable)[0]
        raise InputError(
            f"X[{row}, {column}] is {matrix[row, column]}. Fill in or drop missing, infinite and huge values."
        )
    return matrix


def _positive_rows(y: ArrayLike, positive: object, n_rows: int) -> np.ndarray:
    labels = np.asarray(y)
    if labels.shape != (n_rows,):
        raise InputError(f"y needs one label for each of X's {n_rows} rows, and its shape is {labels.shape}.")
    values = list(dict.fromkeys(labels.tolist()))
    # NaN differs from itself, and pandas' NA answers a comparison with NA.
    if any(value is None or (value == value) is not True for value in values):
        raise InputError("y has missing labels. Drop those rows.")
    listed = ", ".join(map(repr, values[:6])) + (", …" if len(values) > 6 else "")
    if len(values) == 1:
        raise InputError(f"y has one class only ({listed}). Give rows of both classes.")
    if len(values) > 2:
        raise InputError(f"y has {len(values)} classes ({listed}). Merge them into two, as in y == value.")
    if positive is None:
        if set(values) not in ({0, 1}, {-1, 1}):
            raise InputError(f"Say which of {listed} is the condition of interest, with positive=.")
        positive = 1
    if positive not in values:
        raise InputError(f"The positive class {positive!r} is not in y. Choose one of {listed}.")
    return labels == positive
