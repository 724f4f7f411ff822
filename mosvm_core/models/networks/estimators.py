"""The networks as scikit-learn classifiers. `NetworkClassifier` lists the settings that they share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from mosvm_core.errors import InputError
from mosvm_core.models.binary import require_count
from mosvm_core.models.networks.base import NetworkClassifier
from mosvm_core.models.networks.crops import holds_series


@dataclass(eq=False, repr=False)
class LSTMClassifier(NetworkClassifier):
    """An LSTM reads each crop of a subject's series; dropout and a softmax layer follow its last state.

    Parameters
    ----------
    width : int, default=32
        Hidden units.
    **settings
        Those of every network, such as `max_epochs` and `class_weight`: see `NetworkClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.
    n_features_in_ : int
        The number of regions.
    network_ : equinox.Module
        The weights of the best epoch.
    losses_ : LossCurve
        Each epoch's `training` and `held_out` loss, and the `kept_epoch`.
    held_out_ : ndarray of int
        The subjects that judged when to stop, and were not trained on.

    Examples
    --------
    >>> import numpy as np
    >>> from mosvm_core.models import LSTMClassifier
    >>> y = np.arange(100) % 2
    >>> series = np.random.default_rng(0).normal(size=(100, 30, 3))  # subjects, time, regions
    >>> series[y == 1] += np.linspace(-6, 6, 30)[:, None]  # the cases' signals drift
    >>> network = LSTMClassifier(width=8, learning_rate=0.02, max_epochs=10).fit(series[:90], y[:90])
    >>> network.score(series[90:], y[90:])
    1.0
    """

    width: int = 32

    title = _architecture = "LSTM"

    def _sizes(self, length: int, n_regions: int) -> tuple[Any, ...]:
        require_count("width", self.width)
        return n_regions, self.width


@dataclass(eq=False, repr=False)
class DNNClassifier(NetworkClassifier):
    """Dense layers, each with LeakyReLU and dropout, on flat crops of series or on a table's rows.

    Parameters
    ----------
    widths : tuple of int, default=(512, 256, 128)
        The units of each hidden layer.
    **settings
        Those of every network, such as `max_epochs` and `class_weight`: see `NetworkClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.
    n_features_in_ : int
        The number of regions, or of a table's columns.
    network_ : equinox.Module
        The weights of the best epoch.
    losses_ : LossCurve
        Each epoch's `training` and `held_out` loss, and the `kept_epoch`.
    held_out_ : ndarray of int
        The subjects that judged when to stop, and were not trained on.
    scaler_ : StandardScaler or None
        What scales a table's columns; None for series.

    Examples
    --------
    >>> import numpy as np
    >>> from mosvm_core.models import DNNClassifier
    >>> y = np.arange(100) % 2
    >>> series = np.random.default_rng(0).normal(size=(100, 30, 3))  # subjects, time, regions
    >>> series[y == 1] += np.linspace(-6, 6, 30)[:, None]  # the cases' signals drift
    >>> network = DNNClassifier(widths=(16,), learning_rate=0.02, max_epochs=10).fit(series[:90], y[:90])
    >>> network.score(series[90:], y[90:])
    1.0
    """

    widths: tuple[int, ...] = (512, 256, 128)

    title = _architecture = "DNN"

    def _sizes(self, length: int, n_regions: int) -> tuple[Any, ...]:
        if not (isinstance(self.widths, tuple | list) and self.widths):
            raise InputError(f"widths must be a tuple of one or more layer sizes; got {self.widths!r}.")
        for width in self.widths:
            require_count("Each width", width)
        return length * n_regions, tuple(self.widths)

    def _crops(self, X: Any, reset: bool) -> np.ndarray:
        if reset:
            scaler = StandardScaler(with_mean=self.standardize, with_std=self.standardize)
            self.scaler_ = None if holds_series(X) else scaler.set_output(transform="default")
        if self.scaler_ is None:
            return super()._crops(X, reset)
        table = validate_data(self, X, reset=reset, dtype=float)
        scaled = self.scaler_.fit_transform(table) if reset else self.scaler_.transform(table)
        return scaled.astype(np.float32)[:, None, None]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = True
        return tags


@dataclass(eq=False, repr=False)
class SCCNNClassifier(NetworkClassifier):
    """The same filters run over each region's series, and attention then weighs the regions.

    Parameters
    ----------
    n_filters : int, default=16
        How many filters there are.
    kernel_size : int, default=5
        The time points that each spans; at most `crop_length`.
    **settings
        Those of every network, such as `max_epochs` and `class_weight`: see `NetworkClassifier`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        A score above 0 means the second.
    n_features_in_ : int
        The number of regions.
    network_ : equinox.Module
        The weights of the best epoch.
    losses_ : LossCurve
        Each epoch's `training` and `held_out` loss, and the `kept_epoch`.
    held_out_ : ndarray of int
        The subjects that judged when to stop, and were not trained on.

    Examples
    --------
    >>> import numpy as np
    >>> from mosvm_core.models import SCCNNClassifier
    >>> y = np.arange(100) % 2
    >>> series = np.random.default_rng(0).normal(size=(100, 30, 3))  # subjects, time, regions
    >>> series[y == 1] += np.linspace(-6, 6, 30)[:, None]  # the cases' signals drift
    >>> network = SCCNNClassifier(n_filters=8, learning_rate=0.02, max_epochs=10).fit(series[:90], y[:90])
    >>> network.score(series[90:], y[90:])
    1.0
    """

    n_filters: int = 16
    kernel_size: int = 5

    title, _architecture = "SC-CNN-Attention", "SCCNN"

    def _sizes(self, length: int, n_regions: int) -> tuple[Any, ...]:
        require_count("n_filters", self.n_filters)
        require_count("kernel_size", self.kernel_size)
        if self.kernel_size > length:
            raise InputError(f"kernel_size must be at most crop_length ({length}); got {self.kernel_size}.")
        return n_regions, self.n_filters, self.kernel_size
