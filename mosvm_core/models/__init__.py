"""scikit-learn estimators, and the registry that names them."""

from typing import TYPE_CHECKING

from mosvm_core.lazy import lazy_exports

if TYPE_CHECKING:
    from mosvm_core.models.elm import ELM as ELM
    from mosvm_core.models.ensemble.adaptive import AdaptiveSVMEnsemble as AdaptiveSVMEnsemble
    from mosvm_core.models.method import Fitted as Fitted
    from mosvm_core.models.method import Method as Method
    from mosvm_core.models.networks import DNNClassifier as DNNClassifier
    from mosvm_core.models.networks import LSTMClassifier as LSTMClassifier
    from mosvm_core.models.networks import SCCNNClassifier as SCCNNClassifier
    from mosvm_core.models.proximal import LPSVM as LPSVM
    from mosvm_core.models.proximal import NSVM as NSVM
    from mosvm_core.models.proximal import PSVM as PSVM
    from mosvm_core.models.proximal import SSVM as SSVM
    from mosvm_core.models.registry import METHODS as METHODS
    from mosvm_core.models.registry import find_methods as find_methods
    from mosvm_core.models.svm.linear import BSVM as BSVM
    from mosvm_core.models.svm.linear import L1SVM as L1SVM
    from mosvm_core.models.svm.linear import TSVM as TSVM

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "ensemble.adaptive": ["AdaptiveSVMEnsemble"],
        "elm": ["ELM"],
        "svm.linear": ["BSVM", "L1SVM", "TSVM"],
        "method": ["Fitted", "Method"],
        "networks": ["DNNClassifier", "LSTMClassifier", "SCCNNClassifier"],
        "proximal": ["LPSVM", "NSVM", "PSVM", "SSVM"],
        "registry": ["METHODS", "find_methods"],
    },
)
