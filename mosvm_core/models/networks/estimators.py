"""The networks as scikit-learn classifiers. `NetworkClassifier` lists the settings that they share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from mosvm_core.errors import InputError
from mosvm_core.models.binary import require_count
from mosvm_core.models.networks.base import NetworkClassifier
from mosvm_core.models.networks.crops import holds_series

if TYPE_CHECKING:
    from mosvm_core.models.networks.architectures import Network


@dataclass(eq=False, repr=False)
class LSTMClassifier(NetworkClassifier):
    """An LSTM of `width` units reads each crop; dropout and a softmax layer follow its last state."""

    width: int = 32

    title = "LSTM"

    def _new_network(self, length: int, n_regions: int, rng: np.random.Generator) -> "Network":
        from mosvm_core.models.networks.architectures import LSTM, initialize

        require_count("width", self.width)
        return initialize(LSTM, rng, n_regions, self.width)


@dataclass(eq=False, repr=False)
class DNNClassifier(NetworkClassifier):
    """Dense layers of `widths` units, each with LeakyReLU and dropout, on flat crops or a table's rows."""

    widths: tuple[int, ...] = (512, 256, 128)

    title = "DNN"

    def _new_network(self, length: int, n_regions: int, rng: np.random.Generator) -> "Network":
        from mosvm_core.models.networks.architectures import DNN, initialize

        if not (isinstance(self.widths, tuple | list) and self.widths):
            raise InputError(f"widths must be a tuple of one or more layer sizes; got {self.widths!r}.")
        for width in self.widths:
            require_count("Each width", width)
        return initialize(DNN, rng, length * n_regions, tuple(self.widths))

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
    """`n_filters` filters of `kernel_size` time points run over each region; attention weighs the regions."""

    n_filters: int = 16
    kernel_size: int = 5

    title = "SC-CNN-Attention"

    def _new_network(self, length: int, n_regions: int, rng: np.random.Generator) -> "Network":
        from mosvm_core.models.networks.architectures import SCCNN, initialize

        require_count("n_filters", self.n_filters)
        require_count("kernel_size", self.kernel_size)
        if self.kernel_size > length:
            raise InputError(f"kernel_size must be at most crop_length ({length}); got {self.kernel_size}.")
        return initialize(SCCNN, rng, n_regions, self.n_filters, self.kernel_size)
