"""Connectivity as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.features.connections import Cohort, fit_connections
from mosvm_core.features.settings import FeatureSettings

Series = Sequence[np.ndarray] | np.ndarray


class Connectivity(TransformerMixin, BaseEstimator):
    """From one (time, regions) array a subject to the connections below the diagonal.

    `kind` is "log", "tangent", "pearson" or "partial". A constant region's connections take their
    training means.
    """

    def __init__(self, kind: str = FeatureSettings.connectivity) -> None:
        self.kind = kind

    def fit(self, X: Series, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Series, y: object = None) -> np.ndarray:
        cohort, n_regions = _checked(X)
        names = tuple(f"Region {number + 1}" for number in range(n_regions))
        self.encoder_, connections = fit_connections(cohort, np.arange(len(X)), names, self.kind)
        return connections

    def transform(self, X: Series) -> np.ndarray:
        check_is_fitted(self)
        cohort, n_regions = _checked(X)
        if n_regions != len(self.encoder_.regions):
            raise InputError(f"It was fitted on {len(self.encoder_.regions)} regions; got {n_regions}.")
        return self.encoder_.transform(cohort, np.arange(len(X)))

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        check_is_fitted(self)
        return np.array(self.encoder_.names, dtype=object)


def _checked(X: Series) -> tuple[Cohort, int]:
    series = [np.asarray(subject, dtype=float) for subject in X]
    if not series or any(one.ndim != 2 or one.shape[1:] != series[0].shape[1:] for one in series):
        raise InputError("X must hold one (time, regions) array a subject, all with the same regions.")
    for number, one in enumerate(series):
        if len(one) < 2 or not np.isfinite(one).all():
            raise InputError(f"X[{number}] needs at least 2 time points, and no missing or infinite value.")
    return Cohort(digest(series), series.__getitem__), series[0].shape[1]
