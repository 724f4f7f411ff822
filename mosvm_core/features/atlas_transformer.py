"""The learned atlas as a scikit-learn transformer."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mosvm_core.features.dictionary import BATCH_SIZE
from mosvm_core.features.learned_atlas import learn_atlas


class LearnedAtlas(TransformerMixin, BaseEstimator):
    """From the samples of a "scans" Dataset to region series. `atlas_` holds the maps."""

    def __init__(self, n_components: int = 20, batch_size: int = BATCH_SIZE, random_state: int = 0) -> None:
        self.n_components = n_components
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        self.atlas_ = learn_atlas(X, self.n_components, self.random_state, batch_size=self.batch_size)
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.atlas_.series(X)
