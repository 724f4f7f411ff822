"""What the two-class estimators share: checked input, class weights and `predict`."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from mosvm_core.errors import InputError

ClassWeight = str | dict | None


class BinaryClassifier(ClassifierMixin, BaseEstimator):
    """A score above 0 means `classes_[1]`."""

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: ArrayLike) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def _training_rows(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """X as floats, and whether each row is of `classes_[1]`."""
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

    def _row_weights(self, positive: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
        if class_weight is None:
            return np.ones(len(positive))
        codes = positive.astype(int)
        weights = compute_class_weight(class_weight, classes=self.classes_, y=self.classes_[codes])
        for weight in weights:
            require_positive("Each class weight", weight)
        return weights[codes]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def require_positive(name: str, value: object) -> None:
    if not (isinstance(value, int | float | np.number) and 0 < value < np.inf):
        raise InputError(f"{name} must be a number above 0; got {value!r}.")


def require_count(name: str, value: object) -> None:
    if not (isinstance(value, int | np.integer) and value >= 1):
        raise InputError(f"{name} must be a whole number of 1 or more; got {value!r}.")
