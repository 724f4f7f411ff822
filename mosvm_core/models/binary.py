"""What the two-class estimators share: checked input, class weights and `predict`."""

from contextlib import suppress
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mosvm_core.errors import InputError
from mosvm_core.selection.problem import PlainProblem, Problem
from mosvm_core.selection.procedure import Procedure
from mosvm_core.selection.settings import Settings

ClassWeight = str | dict | None
Seed = int | np.random.RandomState | None


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A score above 0 means `classes_[1]`."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _forget(self) -> None:
        """Drop what an earlier fit learned, as this one may not set the same attributes."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and whether each row is of `classes_[1]`."""
        self._forget()
        rows, labels = validate_data(self, X, y, dtype=np.float64)
        return rows, self._positive(labels)

    def _positive(self, labels: np.ndarray) -> np.ndarray:
        """Learn `classes_`, and say which labels are the second."""
        if labels.dtype.kind not in "biu":
            check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) > 2:
            raise InputError(f"Only binary classification is supported. y has {len(self.classes_)} classes.")
        if len(self.classes_) < 2:
            raise InputError("Training needs both classes, and y has one class.")
        return labels == self.classes_[1]

    def _new_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def _class_weights(self, positive: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
        weights = compute_class_weight(class_weight, classes=self.classes_, y=self.classes_[1 * positive])
        for weight in weights.tolist():
            require_positive("Each class weight", weight)
        return weights

    def _row_weights(self, positive: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
        return self._class_weights(positive, class_weight)[1 * positive]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class LinearClassifier(BinaryClassifier):
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        return self._new_rows(X) @ self.coef_[0] + self.intercept_[0]

    def _problem(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None, **settings: Any) -> Problem:
        """The arguments of `fit`, as a method would get them."""
        rows, positive = self._training_rows(X, y)
        units = (
            None if groups is None else check_array(groups, input_name="groups", ensure_2d=False, dtype=None)
        )
        check_consistent_length(rows, units)
        drawn = check_random_state(self.random_state).randint(2**31 - 1)
        seed = self.random_state if isinstance(self.random_state, Integral) else drawn
        return PlainProblem.of(rows, positive, units, Procedure(Settings(int(seed), **settings)))


def require_positive(name: str, value: object) -> None:
    _require(name, value, "a number above 0", Real, min_val=0, include_boundaries="neither")


def require_count(name: str, value: object) -> None:
    _require(name, value, "a whole number of 1 or more", Integral, min_val=1)


def require_share(name: str, value: object) -> None:
    _require(name, value, "a number from 0 to 1", Real, min_val=0, max_val=1)


def _require(name: str, value: object, allowed: str, kind: type, **bounds: object) -> None:
    """`check_scalar` alone lets NaN through, and its errors give only a part of the range."""
    with suppress(TypeError, ValueError):
        if np.isfinite(check_scalar(value, name, kind, **bounds)):
            return
    raise InputError(f"{name} must be {allowed}; got {value!r}.")
