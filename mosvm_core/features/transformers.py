"""Connectivity and the learned atlas as scikit-learn transformers."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from mosvm_core.digest import digest
from mosvm_core.errors import InputError
from mosvm_core.features.connections import Cohort, checked_series, connection_names, fit_connections
from mosvm_core.features.dictionary import BATCH_SIZE
from mosvm_core.features.learned_atlas import learn_atlas
from mosvm_core.features.settings import FeatureSettings

Series = Sequence[np.ndarray] | np.ndarray


class Connectivity(TransformerMixin, BaseEstimator):
    """From one (time, regions) array a subject to the connections below the diagonal.

    A constant region's connections take their training means.

    Parameters
    ----------
    kind : {"log", "tangent", "pearson", "partial"}, default="log"
        The matrix logarithm of the shrunk correlations, their tangent space at the training subjects'
        geometric mean, plain correlations, or partial correlations.

    Attributes
    ----------
    n_features_in_ : int
        The number of regions.
    encoder_ : ConnectionEncoder
        Each connection's two regions (`pairs`) and training mean (`fill`), and the tangent `reference`.

    Examples
    --------
    >>> import numpy as np
    >>> from mosvm_core.features import Connectivity
    >>> series = np.random.default_rng(0).normal(size=(5, 40, 3))  # subjects, time, regions
    >>> connectivity = Connectivity("pearson").fit(series)
    >>> connectivity.transform(series).shape
    (5, 3)
    >>> connectivity.get_feature_names_out(["A", "B", "C"]).tolist()
    ['A – B', 'A – C', 'B – C']
    """

    def __init__(self, kind: str = FeatureSettings.connectivity) -> None:
        self.kind = kind

    def fit(self, X: Series, y: object = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Series, y: object = None) -> np.ndarray:
        series = checked_series(X)
        names = tuple(f"Region {number + 1}" for number in range(series[0].shape[1]))
        self.encoder_, connections = fit_connections(*_everyone(series), names, self.kind)
        self.n_features_in_ = len(names)
        return connections

    def transform(self, X: Series) -> np.ndarray:
        check_is_fitted(self)
        connections = self.encoder_.measure(*_everyone(checked_series(X, self.n_features_in_)))
        return np.where(np.isnan(connections), self.encoder_.fill, connections)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        """The connections' names, made from the regions' where those are given."""
        check_is_fitted(self)
        regions = self.encoder_.regions if input_features is None else input_features
        if len(regions) != self.n_features_in_:
            raise InputError(f"input_features must name {self.n_features_in_} regions; got {len(regions)}.")
        return np.array(connection_names(regions), dtype=object)


def _everyone(series: list[np.ndarray]) -> tuple[Cohort, np.ndarray]:
    return Cohort(digest(series), series.__getitem__), np.arange(len(series))


# Its output is one array a subject, which no DataFrame can wrap.
class LearnedAtlas(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """From the samples of a "scans" Dataset to one (time, networks) array a subject.

    Parameters
    ----------
    n_components : int, default=20
        How many networks to look for, from 2 to 60. Those that the penalty empties are left out.
    batch_size : int, default=20
        Voxels in each step of the online dictionary learning.
    random_state : int, default=0
        Seeds the first maps and the order of the voxels.

    Attributes
    ----------
    n_features_in_ : int
        The number of voxels that at least half of the training scans have.
    atlas_ : AtlasMaps
        The `maps`, strongest first. `atlas_.image()` gives them as a 4-D NIfTI image.

    Examples
    --------
    >>> from mosvm_core.datasets import DataSpec, load_dataset
    >>> from mosvm_core.features import LearnedAtlas
    >>> north = DataSpec("simulated-images", atlas="learned", where=(("site", ("North",)),))
    >>> scans = load_dataset(north).samples
    >>> atlas = LearnedAtlas(n_components=3).fit(scans[:20])
    >>> atlas.transform(scans[20:])[0].shape
    (120, 3)
    >>> atlas.get_feature_names_out().tolist()
    ['Network 1', 'Network 2', 'Network 3']
    """

    def __init__(self, n_components: int = 20, batch_size: int = BATCH_SIZE, random_state: int = 0) -> None:
        self.n_components = n_components
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray | None = None) -> Self:
        self.atlas_ = learn_atlas(X, self.n_components, self.random_state, batch_size=self.batch_size)
        self.n_features_in_ = self.atlas_.maps.shape[1]
        return self

    def transform(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        return self.atlas_.series(X)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The networks' names. Voxels have none, so `input_features` is not used."""
        check_is_fitted(self)
        return np.array(self.atlas_.regions.names, dtype=object)
