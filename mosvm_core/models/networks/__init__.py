"""The networks of the Di-LSTM paper. JAX is imported only when one is trained or asked for scores."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.models.networks.estimators import DNNClassifier as DNNClassifier
    from mosvm_core.models.networks.estimators import LSTMClassifier as LSTMClassifier
    from mosvm_core.models.networks.estimators import SCCNNClassifier as SCCNNClassifier

__getattr__, __all__ = lazy_exports(
    __name__, {"estimators": ["DNNClassifier", "LSTMClassifier", "SCCNNClassifier"]}
)
